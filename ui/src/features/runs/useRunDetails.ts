import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'

/** A run's details. While another run's are on their way, there are none. */
export function useRunDetails(name: () => string | undefined) {
  const { data, error } = useRequest(
    name,
    () => [name() ?? ''],
    async (run, signal) => ({
      run,
      ...(await body(api.GET('/api/run', { params: { query: { run } }, signal }))),
    }),
  )
  return { error, details: computed(() => (data.value?.run === name() ? data.value : undefined)) }
}
