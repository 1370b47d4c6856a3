<script setup lang="ts">
import type { Schemas } from '@/api/client'
import { formatCount, formatValue } from '@/lib/format'

defineProps<{ plane: Schemas['TensorSlice'] }>()

const VALUES = ['min', 'mean', 'max'] as const
const ODD = { nan: 'NaN', positive_infinity: '+∞', negative_infinity: '−∞' } as const
const PARTS = ['slice_figures', 'figures'] as const
</script>

<template>
  <table class="table figure">
    <thead>
      <tr>
        <td />
        <th>{{ $t('tensors.slice') }}</th>
        <th>{{ $t('tensors.whole') }}</th>
      </tr>
    </thead>
    <tbody>
      <tr>
        <th>{{ $t('tensors.elements') }}</th>
        <td v-for="part in PARTS" :key="part">{{ formatCount(plane[part].count) }}</td>
      </tr>
      <tr v-for="name in VALUES" :key="name">
        <th>{{ $t(`figures.${name}`) }}</th>
        <td v-for="part in PARTS" :key="part">{{ formatValue(plane[part][name], 5) }}</td>
      </tr>
      <tr v-for="(label, name) in ODD" :key="name">
        <th>{{ label }}</th>
        <td v-for="part in PARTS" :key="part" :class="plane[part][name] ? 'odd' : 'muted'">
          {{ formatCount(plane[part][name]) }}
        </td>
      </tr>
    </tbody>
  </table>
</template>

<style scoped>
.table {
  width: calc(100% - 24px);
  margin: -6px 12px 0;
}
.odd {
  color: var(--danger);
  font-weight: 600;
}
</style>
