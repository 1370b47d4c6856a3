<script setup lang="ts">
/** One step: its calls, their source, their graph and their tensors, all on one chosen call. */
import { computed, ref } from 'vue'
import { api, body } from '@/api/client'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import CallCard from './CallCard.vue'
import CallTree from './CallTree.vue'
import { useDebugSettings } from './settings'
import SourceCard from './SourceCard.vue'
import StepGraph from './StepGraph.vue'
import { lineKey, parseLine, shortLine } from './texts'
import { useCalls, useDumpRequest, useDumps } from './useDumps'

const [settings, dumps] = [useDebugSettings(), useDumps()]
const { data: step, error } = useCalls()
const isGraphFull = ref(false)

const place = computed(() => {
  const calls = step.value?.calls ?? []
  const placeOf = (wanted?: string) => calls.findIndex(({ name }) => name === wanted)
  if (settings.call) return placeOf(settings.call)
  const usual = [
    placeOf(dumps.training?.call),
    placeOf(dumps.summary?.first?.name),
    calls.findIndex(({ phase, lines }) => phase === 'forward' && lines.length),
  ]
  return usual.find((at) => at >= 0) ?? 0
})
const chosen = computed(() => step.value?.calls[place.value])
const { data: details } = useDumpRequest(
  () => chosen.value && { ...step.value!.frame, call: chosen.value.name },
  async (query, signal) => ({
    frame: step.value!.frame,
    call: await body(api.GET('/api/dump/call', { params: { query }, signal })),
  }),
)

const keys = computed(() => step.value?.lines.map(lineKey) ?? [])
const counts = computed(() => {
  const found = new Map<string, number>()
  for (const at of step.value?.calls.flatMap(({ lines }) => [...new Set(lines)]) ?? [])
    found.set(keys.value[at], (found.get(keys.value[at]) ?? 0) + 1)
  return found
})
const line = computed(() => parseLine(settings.source) ?? details.value?.call.line)

function chooseLine(key: string) {
  const first = step.value!.calls.find(({ lines }) => lines.some((at) => keys.value[at] === key))
  settings.select(first!.name)
  ;[settings.line, settings.source, settings.search] = [key, key, '']
}
</script>

<template>
  <PendingState v-if="error || !step" :error />
  <div v-else class="inspect" :class="{ wide: isGraphFull }">
    <CallTree v-show="!isGraphFull" :step :chosen />
    <div class="middle">
      <SourceCard
        v-if="line && !isGraphFull"
        :frame="step.frame"
        :line
        :counts
        :is-fault="chosen?.is_finite === false"
        @choose="chooseLine"
      >
        <select
          v-if="details && details.call.stack.length > 1"
          class="field"
          :aria-label="$t('debug.stack')"
          :title="$t('debug.stack')"
          :value="lineKey(line)"
          @change="settings.source = ($event.target as HTMLSelectElement).value"
        >
          <option v-for="(one, at) in details.call.stack" :key="at" :value="lineKey(one)">
            {{ shortLine(one) }}
          </option>
        </select>
      </SourceCard>
      <StepGraph
        v-model:full="isGraphFull"
        :frame="step.frame"
        :count="step.calls.length"
        :chosen="chosen && place"
        @choose="settings.select(step.calls[$event].name)"
      />
    </div>
    <CallCard v-if="chosen && details" :frame="details.frame" :call="details.call" />
    <div v-else class="card">
      <EmptyState
        :title="chosen ? $t('common.loading') : $t('debug.noCall', [settings.call])"
        :busy="!!chosen"
      />
    </div>
  </div>
</template>

<style scoped>
.inspect {
  display: grid;
  flex: 1;
  grid-template: minmax(440px, 1fr) / clamp(200px, 17%, 340px) minmax(0, 1fr) clamp(
      440px,
      39%,
      760px
    );
  gap: 10px;
  min-height: 0;
  padding: 10px 12px 12px;
  overflow: auto;
}
.wide .middle {
  grid-column: span 2;
}
.middle {
  display: flex;
  flex-direction: column;
  gap: 10px;
}
.middle > :first-child {
  flex: 4 1 0;
}
.middle > :last-child {
  flex: 5 1 0;
}
select.field {
  max-width: 140px;
  height: 24px;
  padding: 0 2px;
}
</style>
