import { computed } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useTableRequest } from './filter'

export type Column = Schemas['Column']

/** The run table's columns, and whether the chosen runs differ in each. */
export function useColumns(request: () => Schemas['ColumnsRequest'] | undefined) {
  const { data, error } = useTableRequest(request, (wanted, signal) =>
    body(api.POST('/api/table/columns', { body: wanted, signal })),
  )
  const columns = computed(() => data.value?.columns ?? [])
  return {
    ...{ columns, error },
    isLoading: computed(() => !data.value),
    unlisted: computed(() => (data.value?.total ?? 0) - columns.value.length),
  }
}
