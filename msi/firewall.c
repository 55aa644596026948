/* The service's rule in Windows Firewall. It names the program and no port, so it follows the
   config: with no listener set, it lets nothing in. Only the gate answers whoever comes through it;
   the milter closes on all but loopback and MilterAllow. */
#define COBJMACROS
#include "msi/setup.h"

#include "config/installation.h"

#include <initguid.h>

#include <netfw.h>

#define RULE_NAME L"BackPressure"

/* `name` is RULE_NAME. */
typedef HRESULT (*RulesChange)(INetFwRules *rules, BSTR name, const char *folder);

static HRESULT change_rules(RulesChange change, const char *folder)
{
    const HRESULT started = CoInitializeEx(NULL, COINIT_APARTMENTTHREADED);
    /* The installer may have started COM on this thread in the other mode, which serves as well. */
    if (FAILED(started) && started != RPC_E_CHANGED_MODE)
        return started;
    INetFwPolicy2 *policy = NULL;
    INetFwRules *rules = NULL;
    BSTR name = SysAllocString(RULE_NAME);
    HRESULT result = name ? CoCreateInstance(&CLSID_NetFwPolicy2, NULL, CLSCTX_INPROC_SERVER,
                                             &IID_INetFwPolicy2, (void **)&policy)
                          : E_OUTOFMEMORY;
    if (SUCCEEDED(result))
        result = INetFwPolicy2_get_Rules(policy, &rules);
    if (SUCCEEDED(result))
        result = change(rules, name, folder);
    if (rules)
        INetFwRules_Release(rules);
    if (policy)
        INetFwPolicy2_Release(policy);
    SysFreeString(name);
    if (SUCCEEDED(started))
        CoUninitialize();
    return result;
}

static HRESULT describe_rule(INetFwRule *rule, const char *folder)
{
    const Wide program = wide(path_in(folder, "backpressure.exe").text);
    const struct {
        HRESULT(STDMETHODCALLTYPE *put)(INetFwRule *, BSTR);
        const wchar_t *value;
    } texts[] = {{rule->lpVtbl->put_Name, RULE_NAME},
                 {rule->lpVtbl->put_Description,
                  L"Lets other machines reach the listeners that BackPressure's config opens."},
                 {rule->lpVtbl->put_ApplicationName, program.text},
                 {rule->lpVtbl->put_ServiceName, SERVICE_NAME}};
    HRESULT result = S_OK;
    for (size_t i = 0; i < COUNT_OF(texts) && SUCCEEDED(result); i++) {
        BSTR value = SysAllocString(texts[i].value);
        result = value ? texts[i].put(rule, value) : E_OUTOFMEMORY;
        SysFreeString(value);
    }
    if (SUCCEEDED(result))
        result = INetFwRule_put_Protocol(rule, NET_FW_IP_PROTOCOL_TCP);
    if (SUCCEEDED(result))
        result = INetFwRule_put_Direction(rule, NET_FW_RULE_DIR_IN);
    if (SUCCEEDED(result))
        result = INetFwRule_put_Action(rule, NET_FW_ACTION_ALLOW);
    if (SUCCEEDED(result))
        result = INetFwRule_put_Profiles(rule, NET_FW_PROFILE2_ALL);
    return SUCCEEDED(result) ? INetFwRule_put_Enabled(rule, VARIANT_TRUE) : result;
}

static HRESULT add_if_missing(INetFwRules *rules, BSTR name, const char *folder)
{
    INetFwRule *rule = NULL;
    HRESULT result = INetFwRules_Item(rules, name, &rule);
    if (FAILED(result)) {
        result = CoCreateInstance(&CLSID_NetFwRule, NULL, CLSCTX_INPROC_SERVER, &IID_INetFwRule,
                                  (void **)&rule);
        if (SUCCEEDED(result))
            result = describe_rule(rule, folder);
        if (SUCCEEDED(result))
            result = INetFwRules_Add(rules, rule);
        if (SUCCEEDED(result))
            note_addition(folder, ADDED_FIREWALL_RULE);
    }
    if (rule)
        INetFwRule_Release(rule);
    return result;
}

static HRESULT remove_named(INetFwRules *rules, BSTR name, const char *folder)
{
    (void)folder;
    return INetFwRules_Remove(rules, name);
}

bool add_firewall_rule(const char *folder, Text *problem)
{
    const HRESULT result = change_rules(add_if_missing, folder);
    return SUCCEEDED(result) || step_failed(problem, "add the firewall rule", (DWORD)result);
}

void remove_firewall_rule(void)
{
    change_rules(remove_named, NULL);
}
