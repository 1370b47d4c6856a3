<script setup lang="ts">
/** Two checkpoints' tensors, the worst first. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import SearchInput from '@/components/SearchInput.vue'
import { column, type FORMATS, type Column } from '@/components/tables/columns'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatCount, formatValue } from '@/lib/format'
import { matcher } from '@/lib/names'
import { useAccuracySettings } from '../settings'

type Pair = Schemas['TensorPair']

const { pairs } = defineProps<{ pairs: Pair[] }>()

const TONES: Partial<Record<Pair['status'], string>> = {
  differs: 'danger',
  shape: 'danger',
  missing: 'warning',
  extra: 'warning',
}

const [{ t }, settings] = [useI18n(), useAccuracySettings()]
const counts = computed(() => {
  const statuses = pairs.map(({ status }) => status)
  return [...new Set(statuses)].map((status) => ({
    status,
    count: statuses.filter((one) => one === status).length,
  }))
})

function typesOf({ dtype, shape, golden_dtype, golden_shape }: Pair) {
  const both = [dtype && `${dtype}[${shape}]`, golden_dtype && `${golden_dtype}[${golden_shape}]`]
  return [...new Set(both.filter(Boolean))].join(' / ')
}

const rows = computed(() => {
  const matches = matcher(settings.search)
  return pairs
    .filter(({ name, golden_name }) => matches(name) || matches(golden_name ?? name))
    .map((pair) => ({
      ...pair,
      golden_name: pair.golden_name === pair.name ? '' : pair.golden_name,
      type: typesOf(pair),
    }))
})

const own = (key: string, format: keyof typeof FORMATS, more: Partial<Column> = {}) =>
  column(key, format, { title: t(`diffColumns.${key}`), ...more })
const columns = () => [
  own('name', 'text'),
  own('status', 'text', { text: (status: string) => t(`diffStatuses.${status}`) }),
  own('golden_name', 'text'),
  own('type', 'text'),
  own('is_transposed', 'flag'),
  own('non_finite', 'count'),
  own('unequal_share', 'share'),
  own('max_absolute', 'value'),
  own('relative_error', 'value', { bar: 'var(--danger)' }),
  own('cosine', 'value', { text: (cosine: number) => formatValue(cosine, 6) }),
]
</script>

<template>
  <LocalTable :title="$t('diff.tensors')" :columns="columns()" :rows sortable>
    <template #controls>
      <h3>{{ $t('diff.tensors') }}</h3>
      <SearchInput v-model="settings.search" :label="$t('common.search')" />
      <span
        v-for="{ status, count } in counts"
        :key="status"
        class="chip"
        :class="TONES[status] ?? 'good'"
      >
        {{ $t(`diffStatuses.${status}`) }} {{ formatCount(count) }}
      </span>
    </template>
  </LocalTable>
</template>
