#include "service/bpctl/ask.h"
#include "service/bpctl/output.h"

static Exit run_reload(const Arguments *arguments)
{
    BpReply reply;
    /* The config may be on a slow share. */
    client_for(arguments)->timeout_ms = 30 * SECOND;
    const bool accepts = arguments->options[OPTION_ACCEPT_VOLUMES];
    BpRequest request;
    bp_request(&request, "reload");
    if (accepts)
        bp_add(&request, "accept_volumes", "true");
    const Exit code = ask(arguments, &request, &reply);
    if (accepts && (code == EXIT_FINE || strcmp(bp_get(&reply, "error"), "config") == 0))
        out("Each watched folder now belongs on the volume that it is on.\n");
    if (code == EXIT_FINE)
        out("The config was reloaded.\n");
    else if (strcmp(bp_get(&reply, "error"), "config") == 0)
        complain("the last good settings stay in force; mend the file and it will be read again");
    EACH_VALUE (warning, &reply, "warning")
        complain("warning: %s", warning);
    return code;
}

const Command command_reload = {"reload",
                                run_reload,
                                0,
                                0,
                                WITH(ACCEPT_VOLUMES),
                                "[--accept-volumes]",
                                "Has the service read its config now, and prints any errors.",
                                "bpctl reload\n"
                                "The config was reloaded."};
