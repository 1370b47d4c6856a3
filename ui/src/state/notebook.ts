import { defineStore } from 'pinia'
import { computed, ref } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { useServer } from './server'

export type Change = Omit<Schemas['AnnotateRequest'], 'runs'>

const UNANNOTATED = { run: '', label: '', color: '', note: '', tags: [], archived: false }

/** What users keep on the server: annotations of runs, and saved views. */
export const useNotebook = defineStore('notebook', () => {
  const server = useServer()
  /** Why the last change was not stored. */
  const error = ref<string>()
  // A folder that has moved finds its notes again only once it is loaded.
  const { data } = useRequest(
    () =>
      server.status && [
        server.status.notebook_revision,
        server.status.is_loading,
        server.names.length,
      ],
    () => [],
    (_, signal) => body(api.GET('/api/notebook', { signal })),
  )

  const byRun = computed(() => new Map(data.value?.annotations.map((one) => [one.run, one])))
  const of = (run: string): Schemas['Annotation'] => byRun.value.get(run) ?? UNANNOTATED
  const archived = computed(
    () => new Set(data.value?.annotations.filter((one) => one.archived).map(({ run }) => run)),
  )

  /** The base folder's own name, which says more than the `.` of a run that lies in it. */
  const folder = computed(() => server.status?.base_dir.split(/[/\\]/).at(-1))

  async function write(answer: Parameters<typeof body<Schemas['Notebook']>>[0]) {
    try {
      data.value = await body(answer)
      error.value = undefined
    } catch (failure) {
      error.value = (failure as Error).message
    }
  }

  return {
    ...{ error, of, archived },
    labelOf: (run: string) => of(run).label || (run === '.' && folder.value) || run,
    revision: computed(() => data.value?.revision),
    views: computed(() => data.value?.views ?? []),
    isReadOnly: computed(() => server.status?.is_read_only ?? true),
    annotate: (runs: string[], change: Change) =>
      write(api.POST('/api/notebook/annotate', { body: { runs, ...change } })),
    saveView: (view: Schemas['SavedView']) =>
      write(api.POST('/api/notebook/save-view', { body: view })),
    deleteView: (name: string) => write(api.POST('/api/notebook/delete-view', { body: { name } })),
  }
})
