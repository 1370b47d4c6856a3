<script setup lang="ts">
import RunSwatch from '@/components/RunSwatch.vue'
import { formatCount, formatValue } from '@/lib/format'
import type { Line } from './lines'

defineProps<{ lines: Line[] }>()
const COLUMNS = ['last', 'min', 'max', 'lastStep', 'points', 'nonFinite', 'superseded', 'restarts']
</script>

<template>
  <div class="figures" tabindex="0">
    <table class="table figure">
      <thead>
        <tr>
          <th>{{ $t('common.run') }}</th>
          <th v-for="column in COLUMNS" :key="column">{{ $t(`figures.${column}`) }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ run, label, dash, stats } in lines" :key="label">
          <td>
            <span class="row"><RunSwatch :run :dash />{{ label }}</span>
          </td>
          <td v-for="(value, index) in [stats.last, stats.min, stats.max]" :key="index">
            {{ formatValue(value, 6) }}
          </td>
          <td>{{ stats.last_step === null ? '–' : formatCount(stats.last_step) }}</td>
          <td
            v-for="(count, index) in [
              stats.count,
              stats.non_finite,
              stats.superseded - stats.duplicates,
              stats.restarts.length,
            ]"
            :key="index"
          >
            {{ formatCount(count) }}
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.figures {
  flex: none;
  max-height: 30%;
  padding: 6px 16px 10px;
  overflow: auto;
  border-top: 1px solid var(--border);
}
</style>
