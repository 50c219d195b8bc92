import { request } from 'node:http'
import { request as tlsRequest } from 'node:https'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** Unlike `fetch`, it can set Host, and trust a certificate. Other options are those of `https.request`. */
export function call(url, { body, headers, ...options } = {}) {
  const typed = body === undefined ? headers : { 'content-type': 'application/json', ...headers }
  return new Promise((resolve, reject) => {
    const send = url.startsWith('https') ? tlsRequest : request
    send(url, { agent: false, headers: typed, ...options }, async (response) => {
      const content = await text(response)
      const json = response.headers['content-type']?.includes('application/json') ? JSON.parse(content) : undefined
      resolve({ status: response.statusCode, headers: response.headers, text: content, json })
    })
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body)
  })
}

/** Calls on a running `serve`'s API. `get` gives the JSON of a successful answer. */
export function apiOf({ pageUrl }) {
  const send = (path, options) => call(`${pageUrl}/api/v1${path}`, options)
  const succeed = async (path, options) => {
    const answer = await send(path, options)
    if (answer.status !== 200) throw new Error(`${path}: ${answer.status} ${answer.text}`)
    return answer.json
  }
  return {
    send,
    get: (path) => succeed(path),
    put: (path, body) => succeed(path, { method: 'PUT', body }),
    /** Gives a list that fills with the stream's events. */
    async listen(query = '') {
      const events = []
      const response = await new Promise((resolve) =>
        request(`${pageUrl}/api/v1/findings/stream${query}`, resolve).end(),
      )
      onTestFinished(() => void response.destroy())
      let rest = ''
      response.on('error', () => {})
      response.setEncoding('utf8').on('data', (chunk) => {
        const blocks = (rest + chunk).split('\n\n')
        rest = blocks.pop()
        for (const [, event, data] of blocks.map((block) => /^event: (.*)\ndata: (.*)$/s.exec(block) ?? []))
          if (event) events.push({ event, ...JSON.parse(data) })
      })
      return events
    },
  }
}
