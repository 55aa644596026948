// BackPressure for Haraka: delays MAIL FROM, or refuses it with 452, while disk or memory runs short.
//
// bpctl setup --connect installs it. By hand: copy this file to Haraka's plugins folder and
// backpressure.timeout to its config folder, add the line "backpressure" to config/plugins, and restart Haraka.
//
// If HttpListen's port is not 15004, put "port=N" in config/backpressure.ini.

const http = require('node:http')
const DSN = require('haraka-dsn')

const DEFAULT_PORT = 15004
const FIRST = -100 // a plug-in that ran earlier and said OK would skip this one
const LONGEST_WAIT_S = 270 // senders give up at 5 minutes
const LONGEST_PATH = 256
const PATIENCE_MS = 2000

exports.register = function () {
    this.register_hook('mail', 'check_sender', FIRST)
}

exports.check_sender = async function (next, connection, [from, parameters]) {
    let answer = ''
    try {
        const port = this.config.get('backpressure.ini').main.port ?? DEFAULT_PORT
        // Haraka answers 450 for a plug-in that outlasts its time-out, so this one gives up first.
        const seconds = Math.min(this.timeout || Infinity, LONGEST_WAIT_S)
        answer = await decide(port, question(connection, from, parameters), seconds * 950)
    } catch (error) {
        connection.logwarn(this, `letting the message through unchecked: ${error.message}`)
    }
    if (answer.startsWith('reject 452 ')) next(DENYSOFT, DSN.sys_disk_full('Insufficient system resources', 452))
    else next()
}

// A request that the service cannot read would let the message pass, so only what it can read is sent.
function question(connection, from, parameters) {
    const sender = from.host ? `${from.user}@${from.host}` : ''
    const size = /^\d+/.exec(parameters?.SIZE ?? '')
    const fields = {
        ip: connection.remote.ip,
        from: readable(sender),
        auth: connection.notes.auth_user ? 1 : 0,
        ...(connection.notes.auth_user && { login: readable(String(connection.notes.auth_user)) }),
        size: size ? Math.min(Number(size[0]), Number.MAX_SAFE_INTEGER) : 0,
        hold: 1,
    }
    return Object.entries(fields)
        .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
        .join('&')
}

function readable(text) {
    return text.length > LONGEST_PATH ? '' : text.replace(/[\p{Cc}\p{Cs}]/gu, '?')
}

// A delay and a hung service are both silent. Only the second leaves /health unanswered too.
function decide(port, query, limit_ms) {
    let limit, watch
    return new Promise((resolve, reject) => {
        const request = get(port, `/decide?${query}`).on('error', reject)
        const give_up = (reason) => request.destroy(new Error(reason))
        request.on('response', (response) => {
            let body = ''
            if (response.statusCode !== 200) reject(new Error(`the service answered ${response.statusCode}`))
            response.on('data', (chunk) => (body += chunk))
            response.on('end', () => resolve(body))
            response.on('error', reject)
        })
        limit = setTimeout(give_up, limit_ms, 'no answer within config/backpressure.timeout')
        watch = setInterval(() => {
            const probe = get(port, '/health')
            probe.setTimeout(PATIENCE_MS, () => probe.destroy())
            probe.on('response', (response) => response.resume())
            probe.on('error', () => give_up('the service does not answer'))
        }, PATIENCE_MS)
    }).finally(() => {
        clearTimeout(limit)
        clearInterval(watch)
    })
}

// Not through the default agent, which may be set to use a proxy.
function get(port, path) {
    return http.get({ host: '127.0.0.1', port, path, agent: false })
}
