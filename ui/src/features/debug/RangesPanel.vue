<script setup lang="ts">
/** Each call's overflows, and how near it comes to the limits of float16. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink } from 'vue-router'
import { api, body } from '@/api/client'
import PanelPage from '@/components/PanelPage.vue'
import SearchInput from '@/components/SearchInput.vue'
import { column, type Column, type FORMATS } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatShare, formatValue } from '@/lib/format'
import { matcher } from '@/lib/names'
import { useDebugSettings } from './settings'
import { useDumpRequest, useDumps } from './useDumps'

const [settings, dumps, { t }] = [useDebugSettings(), useDumps(), useI18n()]
const { data, error } = useDumpRequest(
  () => ({ name: dumps.name! }),
  (query, signal) => body(api.GET('/api/dump/extents', { params: { query }, signal })),
)
const rows = computed(() => {
  const matches = matcher(settings.search)
  return data.value?.extents.filter(({ name, type }) => matches(name) || matches(type)) ?? []
})

const own = (key: string, format: keyof typeof FORMATS, more: Partial<Column> = {}) =>
  column(key, format, { title: t(`rangeColumns.${key}`), ...more })
const columns = () => [
  own('name', 'text'),
  own('type', 'text'),
  own('dtype', 'text'),
  own('made', 'count'),
  own('overflows', 'count'),
  own('underflows', 'count'),
  own('peak', 'value'),
  own('float16_share', 'share', {
    text: (share: number) => (share > 1 ? `${formatValue(share, 3)}×` : formatShare(share)),
    bar: (share) => `var(--${share > 1 ? 'danger' : share > 0.5 ? 'warning' : 'accent'})`,
    full: 1,
  }),
  own('step', 'step'),
]
</script>

<template>
  <PanelPage :is-loading="!data" :error>
    <p class="muted">{{ $t('debug.rangesHelp') }}</p>
    <LocalTable class="fills" :title="$t('debugViews.ranges')" :columns="columns()" :rows sortable>
      <template #controls>
        <SearchInput v-model="settings.search" :label="$t('debug.searchCalls')" />
      </template>
      <template #first="{ row }">
        <RouterLink
          class="link"
          :to="settings.to('inspect', { call: row.name, step: row.step, rank: row.rank })"
        >
          {{ row.name }}
        </RouterLink>
      </template>
    </LocalTable>
  </PanelPage>
</template>
