import { computed } from 'vue'
import { useDumpList } from '@/features/debug/useDumps'
import { useGraphList } from '@/features/graph/useChoices'
import { useProfiles } from '@/features/profile/useProfiles'
import { useServer } from '@/state/server'
import type { Source } from './operators'
import { ownerOf } from './places'

/** All graphs, profiles and dumps, and the run that each belongs to. */
export function useSources() {
  const [server, graphs, profiles, dumps] = [
    useServer(),
    useGraphList(),
    useProfiles(),
    useDumpList(),
  ]
  const all = computed((): Source[] => [
    ...[...graphs.all.value.values()].map((one) => ({ tab: 'graph' as const, ...one })),
    ...profiles.names.map((name) => ({ tab: 'profile' as const, name })),
    ...dumps.all.map(({ name }) => ({ tab: 'debug' as const, name })),
  ])
  const runOf = (source: Source) =>
    source.tab === 'graph' ? source.run : ownerOf(source.name, server.runs)
  return { all, runOf, of: (run?: string) => all.value.filter((one) => run && runOf(one) === run) }
}
