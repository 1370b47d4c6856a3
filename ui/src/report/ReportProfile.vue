<script setup lang="ts">
/** A mean step's parts, and the operators with the most time in it. */
import type { Schemas } from '@/api/client'
import { PART_COLORS, PARTS } from '@/features/profile/palette'
import { formatCount, formatNanoseconds, formatShare } from '@/lib/format'

const { profile } = defineProps<{ profile: Schemas['ReportProfile'] }>()
const { split, step_ns, step_count } = profile.overview
const parts = split
  ? PARTS.filter((part) => split[part]).map((part) => ({ part, time: split[part] }))
  : []
const whole = parts.reduce((sum, { time }) => sum + time, 0)
</script>

<template>
  <section class="card stack" :aria-label="profile.name">
    <h3 class="clipped" :title="profile.name">{{ profile.name }}</h3>
    <p v-if="step_ns" class="muted">
      {{ $t('report.meanStep', [formatNanoseconds(step_ns), formatCount(step_count)]) }}
    </p>
    <div v-if="parts.length" class="bar">
      <span
        v-for="{ part, time } in parts"
        :key="part"
        :style="{ flex: time, background: PART_COLORS[part] }"
      />
    </div>
    <ul class="row">
      <li v-for="{ part, time } in parts" :key="part" class="figure">
        <span class="dot" :style="{ background: PART_COLORS[part] }" />
        {{ $t(`parts.${part}`) }} {{ formatShare(time / whole) }}
      </li>
    </ul>
    <table v-if="profile.operators.length" class="table">
      <thead>
        <tr>
          <th>{{ $t('profileViews.operators') }}</th>
          <th>{{ $t('report.ownTime') }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ name, step_ns: time } in profile.operators" :key="name">
          <td>{{ name }}</td>
          <td class="figure">{{ formatNanoseconds(time) }}</td>
        </tr>
      </tbody>
    </table>
  </section>
</template>

<style scoped>
section.stack {
  gap: 6px;
  padding: 10px 14px;
  overflow-wrap: anywhere;
}
.bar {
  display: flex;
  height: 14px;
  overflow: hidden;
  border-radius: 4px;
}
ul.row {
  flex-wrap: wrap;
  gap: 0 12px;
  font-size: 12px;
}
</style>
