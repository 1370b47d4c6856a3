import { computed } from 'vue'
import { useRoute } from 'vue-router'
import { TOOLS, VIEWS } from '@/router'
import { useServer } from '@/state/server'
import { useTags } from '@/state/tags'

/** The tabs that have something to show, and the one that is open. */
export function useTabs() {
  const [route, server, tags] = [useRoute(), useServer(), useTags()]
  const views = computed(() =>
    VIEWS.filter(
      ({ kind, path }) => path === route.path || kind === 'scalar' || tags.of(kind).length,
    ),
  )
  const tools = computed(() => {
    const runs = [...server.runs.values()]
    const { profile_count, dump_count, gradient_table_count } = server.status ?? {}
    const isOffered = {
      doctor: runs.length || profile_count || dump_count,
      graph: runs.some((run) => run.has_graph),
      profile: profile_count,
      debug: dump_count,
      accuracy: runs.length || dump_count || gradient_table_count,
      explain: runs.some((run) => run.has_explanations),
      landscape: runs.some((run) => run.has_landscapes),
      shaders: runs.some((run) => run.has_shaders),
      compare: runs.length,
      tuning: runs.some((run) => run.is_trial),
      hardware: true,
    }
    return TOOLS.filter(({ name, path }) => path === route.path || isOffered[name])
  })
  return { views, tools }
}
