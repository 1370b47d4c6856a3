import createClient from 'openapi-fetch'
import type { components, paths } from './schema'

export type Schemas = components['schemas']
export type Kind = 'scalar' | 'histogram' | 'image' | 'tensor' | 'text'

/** The folder that the page was served from, whatever prefix a proxy has put before it. */
const root = location.origin + location.pathname.replace(/\/$/, '')

export const api = createClient<paths>({ baseUrl: root })

/** The body of an answer. An error answer becomes an exception with the server's message. */
export async function body<T>(
  answer: Promise<{ data?: T; error?: Schemas['Error']; response: Response }>,
): Promise<T> {
  const { data, error, response } = await answer
  if (data === undefined) throw new Error(error?.error_msg ?? `HTTP ${response.status}`)
  return data
}

export function imageAddress(query: paths['/api/image']['get']['parameters']['query']): string {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)])
  return `${root}/api/image?${new URLSearchParams(pairs)}`
}
