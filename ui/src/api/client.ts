import createClient from 'openapi-fetch'
import type { components, paths } from './schema'

export type Schemas = components['schemas']
export type Kind = 'scalar' | 'histogram' | 'image' | 'tensor' | 'text'

/** The folder that the page was served from, whatever prefix a proxy has put before it. */
const root = location.origin + location.pathname.replace(/\/$/, '')

export const api = createClient<paths>({ baseUrl: root })

/** What the server refused, with its message. */
export class Refusal extends Error {
  readonly status: number
  readonly mistake?: Schemas['Mistake']
  /** In a conflict, the texts that the server has now. */
  readonly stored: Record<string, string>

  constructor(error: Schemas['Error'] | undefined, status: number) {
    super(error?.error_msg ?? `HTTP ${status}`)
    this.status = status
    this.mistake = error?.mistake
    this.stored = error?.stored ?? {}
  }
}

/** Whether a write was refused because somebody else has changed what it would replace. */
export const isConflict = (failure: unknown): failure is Refusal & { status: 409 } =>
  failure instanceof Refusal && failure.status === 409

/** The body of an answer. An error answer becomes a Refusal. */
export async function body<T>(
  answer: Promise<{ data?: T; error?: Schemas['Error']; response: Response }>,
): Promise<T> {
  const { data, error, response } = await answer
  if (data === undefined) throw new Refusal(error, response.status)
  return data
}

type FilePath =
  | '/api/image'
  | '/api/explanation/picture'
  | '/api/profile/table.csv'
  | '/api/profile/export'
  | '/api/dump/tensor.npy'
  | '/api/comparison/table.xlsx'

/** Where a file is that the browser fetches by itself. */
export function addressOf<Path extends FilePath>(
  path: Path,
  query: paths[Path]['get']['parameters']['query'],
): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined)
  return `${root}${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
}
