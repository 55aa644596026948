/* A session from a load balancer, until its PROXY header has named the client. The backend has no
   part in it. */
#include "service/smtp/gate_steps.h"
#include "service/smtp/proxy_header.h"

#define NO_HEADER_REPLY "421 4.5.0 A valid PROXY header must come first from this address\r\n"

/* Leaves TCP time to send a lost packet again. */
#define HEADER_WAIT (10 * SECOND)

bool gate_await_header(Gate *gate, Dialogue *dialogue, const Endpoint *client,
                       const Endpoint *local, const Moment *moment)
{
    if (!networks_contain(moment->link->plan->config->text[KEY_SmtpGateAcceptProxyFrom],
                          &client->address))
        return false;
    *gate = (Gate){.dialogue = dialogue,
                   .client = *client,
                   .local = *local,
                   .admission = admission_at_gate(&client->address),
                   .phase = GATE_HEADER};
    dialogue->deadline = moment->now + HEADER_WAIT;
    return true;
}

void gate_take_header(Gate *gate, const Moment *moment)
{
    Dialogue *dialogue = gate->dialogue;
    Buffer *input = &dialogue->client.in;
    ProxyHeaderResult result = PROXY_HEADER_READ;
    if (gate->left == 0) {
        size_t size;
        result = proxy_header_read(buffer_span(input), &size, &gate->client, &gate->local);
        gate->left = result == PROXY_HEADER_READ ? size : 0;
    }
    const size_t skipped = min_u64(gate->left, buffer_span(input).size);
    input->start += skipped;
    gate->left -= skipped;
    if (moment->stop_by) {
        gate_abort(gate, STOPPING_REPLY);
    } else if (result == PROXY_HEADER_READ && gate->left == 0) {
        gate->phase = GATE_IDENTIFIED;
    } else if (result == PROXY_HEADER_BAD || moment->now >= dialogue->deadline) {
        moment->link->activity->front_ends[FRONT_END_GATE].lapses[LAPSE_NO_HEADER]++;
        gate_abort(gate, NO_HEADER_REPLY);
    } else {
        dialogue->over = dialogue->client.ended;
    }
}

void gate_resume(Gate *gate, const Moment *moment)
{
    const Endpoint client = gate->client, local = gate->local;
    gate_open(gate, gate->dialogue, &client, &local, moment);
    gate_run(gate, moment);
}
