// BackPressure for Haraka: delays MAIL FROM, or refuses it with 452, while disk or memory runs short.
// It also reports each message that Haraka has queued, so that a flood can be traced to its sender.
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
const FILES_FOLLOW_MS = 250
const FILES_MOST = 800 // of one message; the service reads 8 KB of them

// What to tell of a queue file, by the notes that it shares with a message that is not yet reported.
const unreported = new WeakMap()

exports.register = function () {
    this.register_hook('mail', 'check_sender', FIRST)
    this.register_hook('queue_ok', 'report_message', FIRST)
    this.register_hook('send_email', 'note_file', FIRST)
}

exports.check_sender = async function (next, connection, [from, parameters]) {
    let answer = ''
    try {
        // Kept for the report, since a later plug-in may rewrite the envelope.
        const sender = (connection.transaction.notes.backpressure_sender = sender_of(connection, from))
        const question = query_of({ ...sender, size: announced_size(parameters), hold: 1, reports: 1 })
        // Haraka answers 450 for a plug-in that outlasts its time-out, so this one gives up first.
        const seconds = Math.min(this.timeout || Infinity, LONGEST_WAIT_S)
        answer = await decide(port_of(this), question, seconds * 950)
    } catch (error) {
        connection.logwarn(this, `letting the message through unchecked: ${error.message}`)
    }
    if (answer.startsWith('reject 452 ')) next(DENYSOFT, DSN.sys_disk_full('Insufficient system resources', 452))
    else next()
}

// The sender's 250 waits for this hook, so nothing here waits for the service. Haraka shows a
// message's files only as it first tries them, so the report waits a moment for that.
exports.report_message = function (next, connection) {
    const warn = (error) => connection.logwarn(this, `the message is not counted: ${error.message}`)
    try {
        const { notes, rcpt_to, data_bytes } = connection.transaction
        const report = query_of({ ...notes.backpressure_sender, recipients: rcpt_to.length, size: data_bytes })
        const port = port_of(this)
        const files = []
        unreported.set(notes, files)
        setTimeout(() => {
            unreported.delete(notes)
            const query = `${report}&${query_of({ files: files.slice(0, FILES_MOST).join(',') })}`
            send_briefly(port, `/accepted?${query}`, 'POST').on('error', warn)
        }, FILES_FOLLOW_MS)
    } catch (error) {
        warn(error)
    }
    next()
}

// Haraka renames a file at each try, and keeps its fifth part, which is random.
exports.note_file = function (next, hmail) {
    unreported.get(hmail.notes)?.push(hmail.filename.split('_')[4])
    next()
}

function port_of(plugin) {
    return plugin.config.get('backpressure.ini').main.port ?? DEFAULT_PORT
}

// A request that the service cannot read would let the message pass, so only what it can read is sent.
function sender_of(connection, from) {
    const login = connection.notes.auth_user
    return {
        ip: connection.remote.ip,
        from: readable(from.host ? `${from.user}@${from.host}` : from.user || '<>'),
        auth: login ? 1 : 0,
        ...(login && { login: readable(String(login)) }),
    }
}

function announced_size(parameters) {
    const digits = /^\d+/.exec(parameters?.SIZE ?? '')
    return digits ? Math.min(Number(digits[0]), Number.MAX_SAFE_INTEGER) : 0
}

function query_of(fields) {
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
        const request = send(port, `/decide?${query}`, 'GET').on('error', reject)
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
            send_briefly(port, '/health', 'GET').on('error', () => give_up('the service does not answer'))
        }, PATIENCE_MS)
    }).finally(() => {
        clearTimeout(limit)
        clearInterval(watch)
    })
}

// For a request whose answer says nothing but that the service is there.
function send_briefly(port, path, method) {
    const request = send(port, path, method)
    request.setTimeout(PATIENCE_MS, () => request.destroy())
    return request.on('response', (response) => response.resume())
}

// Not through the default agent, which may be set to use a proxy.
function send(port, path, method) {
    return http.request({ host: '127.0.0.1', port, path, method, agent: false }).end()
}
