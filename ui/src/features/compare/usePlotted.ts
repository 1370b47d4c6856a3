import { computed } from 'vue'
import { api, body } from '@/api/client'
import { cellOf } from '@/lib/cells'
import { useFilter, useTableRequest } from '@/state/filter'
import { dimension } from './dimension'
import { useCompareSettings } from './settings'

/** The runs that pass the typed filter, placed on the axes of some columns. */
export function usePlotted(columns: () => string[]) {
  const filter = useFilter()
  const settings = useCompareSettings()
  const { data, error } = useTableRequest(
    () => (columns().length ? { ...filter.unbrushed, columns: columns() } : undefined),
    async (request, signal) => ({
      columns: request.columns,
      ...(await body(api.POST('/api/table/rows', { body: request, signal }))),
    }),
  )
  const rows = computed(() => data.value?.rows ?? [])
  const dimensions = computed(() =>
    (data.value?.columns ?? []).map((column) => {
      const cells = rows.value.map(({ values }) => cellOf(values, column))
      return dimension(column, cells, settings.otherScale.includes(column))
    }),
  )
  const runs = computed(() => {
    const brushed = filter.brushes.length ? new Set(filter.matches) : undefined
    return rows.value.map(({ run, values }) => ({
      ...{ run, values },
      shares: dimensions.value.map(({ column, share }) => share(cellOf(values, column))),
      isInside: brushed?.has(run) ?? true,
    }))
  })
  return { runs, dimensions, error, isLoading: computed(() => !data.value) }
}

export type Plotted = ReturnType<typeof usePlotted>['runs']['value'][number]
