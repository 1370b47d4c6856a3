/** Finding operators in a graph, a profile or a dump. */
import { api, body } from '@/api/client'
import { imported } from '@/api/useImport'
import { matcher } from '@/lib/names'
import { inTab } from './places'

export type Source =
  | { tab: 'graph'; run: string; name: string }
  | { tab: 'profile'; name: string }
  | { tab: 'debug'; name: string }

export interface Hit {
  name: string
  link: string
}

export const titleOf = (source: Source) =>
  source.tab === 'graph' && source.run !== '.' ? `${source.run}/${source.name}` : source.name

/** One that cannot be read has none. Its own tab says why. */
export async function operatorsIn(
  source: Source,
  search: string,
  signal: AbortSignal,
): Promise<Hit[]> {
  try {
    if (source.tab === 'graph') return await nodes(source, search, signal)
    return await (source.tab === 'profile' ? timed : calls)(source.name, search, signal)
  } catch (failure) {
    if (signal.aborted) throw failure
    return []
  }
}

async function nodes(
  { run, name }: { run: string; name: string },
  query: string,
  signal: AbortSignal,
) {
  const { hits } = await body(
    api.POST('/api/graph/search', { body: { graph: { run, name }, query }, signal }),
  )
  return hits.map((hit) => ({
    name: hit.name,
    link: inTab('graph', { run, name, search: query, item: hit.number }),
  }))
}

async function timed(name: string, search: string, signal: AbortSignal) {
  const query = { name, table: 'operators', search } as const
  const { rows } = await body(api.GET('/api/profile/table', { params: { query }, signal }))
  return rows
    .map((row) => String(row.name))
    .map((own) => ({ name: own, link: inTab('profile', { name, view: 'operators', search: own }) }))
}

/** Of the last step. */
async function calls(name: string, search: string, signal: AbortSignal) {
  const { facts } = await imported('dump', name, signal)
  if (!facts?.ranks.length) return []
  const [{ rank, steps }] = facts.ranks
  const query = { name, rank, step: steps.at(-1)! }
  const step = await body(api.GET('/api/dump/calls', { params: { query }, signal }))
  const matches = matcher(search)
  return step.calls
    .filter((call) => matches(call.name) || matches(call.type))
    .sort((a, b) => Number(b.phase === 'forward') - Number(a.phase === 'forward'))
    .map((call) => ({
      name: call.name,
      link: inTab('debug', {
        dump: name,
        view: 'inspect',
        rank,
        step: query.step,
        search,
        call: call.name,
      }),
    }))
}
