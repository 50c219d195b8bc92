import { HttpError, type Route } from './http.ts'

const ID = '{id}'

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment)
  } catch {
    throw new HttpError(400, 'The path is not valid percent-encoding.')
  }
}

export function findRoute(routes: readonly Route[], method: string, path: string): { route: Route; id: string } {
  const given = path.split('/')
  const matches = routes.filter((route) => {
    const wanted = route.path.split('/')
    return wanted.length === given.length && wanted.every((part, at) => (part === ID ? given[at] : part === given[at]))
  })
  if (matches.length === 0) throw new HttpError(404, 'There is no such route.')
  const route = matches.find((match) => match.method === method)
  if (!route) {
    const allow = matches.map((match) => match.method).join(', ')
    throw new HttpError(405, `This route takes ${allow}.`, { allow })
  }
  return { route, id: decode(given[route.path.split('/').indexOf(ID)] ?? '') }
}
