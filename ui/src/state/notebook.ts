import { defineStore } from 'pinia'
import { computed, watch } from 'vue'
import { api, body, isConflict, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import { i18n } from '@/i18n'
import { useNotices } from './notices'
import { useServer } from './server'

export type Change = Omit<Schemas['AnnotateRequest'], 'runs' | 'training_ids'>

/** A run's name may pass to a newer training, so each write names the training by its id. */
export interface Training {
  run: string
  id: string
}

const UNANNOTATED = { run: '', label: '', color: '', note: '', tags: [], archived: false }

/** What users keep on the server: annotations of runs, and saved views. */
export const useNotebook = defineStore('notebook', () => {
  const [server, notices] = [useServer(), useNotices()]
  /** Changes when a training comes or goes, even if the names stay the same. */
  const creations = computed(() =>
    [...server.runs.values()].reduce((sum, run) => sum + run.created, 0),
  )
  // A folder that has moved finds its notes again only once it is loaded.
  const { data } = useRequest(
    () =>
      server.status && [
        server.status.notebook_revision,
        server.status.is_loading,
        server.status.diagnostics.length,
        server.names.length,
        creations.value,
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

  const failure = computed(() => {
    if (!data.value || data.value.is_readable) return ''
    return i18n.global.t(data.value.revision ? 'notices.notebookStale' : 'notices.notebookLost')
  })
  watch(failure, (message, earlier) => {
    notices.close(earlier)
    if (message) notices.show(message)
  })

  /** Undefined until the server has told of the run. */
  function trainingOf(run: string): Training | undefined {
    const ids = data.value?.training_ids
    return ids && Object.hasOwn(ids, run) ? { run, id: ids[run] } : undefined
  }

  /** The name that a training has now. One that is gone keeps its last. */
  function nameOf({ run, id }: Training) {
    const ids = data.value?.training_ids ?? {}
    return ids[run] === id ? run : (Object.keys(ids).find((name) => ids[name] === id) ?? run)
  }

  /** Gives the present names of the trainings. */
  async function annotate(trainings: Training[], change: Change) {
    const runs = trainings.map(({ run }) => run)
    const request = { runs, training_ids: trainings.map(({ id }) => id), ...change }
    const answer = await body(api.POST('/api/notebook/annotate', { body: request }))
    data.value = answer
    return answer.runs
  }

  /** Takes a view from one address to another. The empty address stands for no view. */
  async function changeView(name: string, expected_address: string, address: string) {
    try {
      data.value = await body(
        address
          ? api.POST('/api/notebook/save-view', { body: { name, address, expected_address } })
          : api.POST('/api/notebook/delete-view', { body: { name, expected_address } }),
      )
    } catch (refusal) {
      if (!isConflict(refusal)) throw refusal
      data.value = await body(api.GET('/api/notebook'))
      throw new Error(i18n.global.t('conflicts.view', [name]), { cause: refusal })
    }
  }

  return {
    ...{ of, archived, trainingOf, nameOf, annotate, changeView },
    labelOf: (run: string) => of(run).label || run.replace(/^\.(?=@|$)/, () => folder.value || '.'),
    revision: computed(() => data.value?.revision),
    views: computed(() => data.value?.views ?? []),
    isReadOnly: computed(() => server.status?.is_read_only ?? true),
  }
})
