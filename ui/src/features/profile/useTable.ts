import { refDebounced } from '@vueuse/core'
import { computed, toRef } from 'vue'
import { api, body } from '@/api/client'
import type { paths } from '@/api/schema'
import { useOrder } from '@/components/tables/state'
import { useProfileSettings } from './settings'
import { useProfileRequest, useProfiles } from './useProfiles'

type Query = paths['/api/profile/table']['get']['parameters']['query']

const TYPING_MS = 150

export const useSearch = () => refDebounced(toRef(useProfileSettings(), 'search'), TYPING_MS)

/** The rows of one table never stand under the columns of another. */
export function useTable(which: () => Pick<Query, 'table' | 'by'>) {
  const [order, profiles, search] = [useOrder(), useProfiles(), useSearch()]
  const query = computed<Query>(() => ({
    ...profiles.chosen,
    search: search.value,
    sort: order.value.key,
    ascending: order.value.isAscending,
    ...which(),
  }))
  const { data, error } = useProfileRequest(
    () => query.value,
    async (query, signal) => ({
      table: query.table,
      ...(await body(api.GET('/api/profile/table', { params: { query }, signal }))),
    }),
  )
  const own = computed(() => (data.value?.table === query.value.table ? data.value : undefined))
  return { query, data: own, error }
}

export function useSummary() {
  const profiles = useProfiles()
  return useProfileRequest(
    () => profiles.chosen,
    (query, signal) => body(api.GET('/api/profile/summary', { params: { query }, signal })),
  )
}
