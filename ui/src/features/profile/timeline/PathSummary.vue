<script setup lang="ts">
/** What a step's critical path is made of. */
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { formatShare } from '@/lib/format'
import { colorOf } from '../palette'
import TallyList from './TallyList.vue'
import type { Timeline } from './useTimeline'

const { timeline } = defineProps<{ timeline: Timeline }>()
const { segments, pathStep, pathError, steps, window } = timeline

function summed(nameOf: (segment: Schemas['Segment']) => string) {
  const tallies = new Map<string, Schemas['Tally']>()
  for (const segment of segments.value ?? []) {
    const [name, { kind }] = [nameOf(segment), segment]
    const { count = 0, total_ns = 0 } = tallies.get(`${kind} ${name}`) ?? {}
    tallies.set(`${kind} ${name}`, {
      name,
      kind,
      count: count + 1,
      total_ns: total_ns + segment.duration_ns,
    })
  }
  return [...tallies.values()].sort((a, b) => b.total_ns - a.total_ns)
}
const kinds = computed(() => summed(() => ''))
const total = computed(() => kinds.value.reduce((sum, { total_ns }) => sum + total_ns, 0))

function showLongest({ name, kind }: Schemas['Tally']) {
  const own = segments.value!.filter((one) => one.name === name && one.kind === kind)
  const { slice, row, start_ns, duration_ns } = own.reduce((a, b) =>
    b.duration_ns > a.duration_ns ? b : a,
  )
  const [start, end] = [start_ns, start_ns + duration_ns]
  if (slice === null || row === null) window.value = [start - duration_ns, end + duration_ns]
  else timeline.reveal({ id: slice, row, start, end })
}

function choose(step: number) {
  const { start, end } = steps.value.find((one) => one.step === step)!
  ;[pathStep.value, window.value] = [step, [start, end]]
}
</script>

<template>
  <p class="muted">{{ $t('timeline.pathHelp') }}</p>
  <label class="row">
    {{ $t('common.step') }}
    <select
      class="field"
      :value="pathStep"
      @change="choose(Number(($event.target as HTMLSelectElement).value))"
    >
      <option v-for="{ step } in steps" :key="step">{{ step }}</option>
    </select>
  </label>
  <p v-if="pathError" class="error" role="alert">{{ pathError }}</p>
  <p v-else-if="!segments" class="muted">{{ $t('common.loading') }}</p>
  <template v-else>
    <ul class="kinds">
      <li v-for="{ kind, total_ns } in kinds" :key="kind" class="row">
        <span class="dot" :style="{ background: colorOf(kind) }" />
        <span class="grow">{{ $t(`sliceKinds.${kind}`) }}</span>
        <b class="figure">{{ formatShare(total_ns / total) }}</b>
      </li>
    </ul>
    <TallyList :tallies="summed(({ name }) => name)" @choose="showLongest" />
  </template>
</template>

<style scoped>
.kinds {
  padding-bottom: 8px;
  border-bottom: 1px solid var(--border);
}
</style>
