import { api, body } from '@/api/client'
import { useAnswer } from '@/api/useRequest'

export function useRunDetails(name: () => string | undefined) {
  const { data, error } = useAnswer(
    name,
    () => [name() ?? ''],
    (run, signal) => body(api.GET('/api/run', { params: { query: { run } }, signal })),
  )
  return { error, details: data }
}
