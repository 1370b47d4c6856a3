<script setup lang="ts">
import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import EmptyState from '@/components/EmptyState.vue'
import { downloadCsv } from '@/lib/download'
import { formatCount, formatPercent } from '@/lib/format'
import { useFilter } from '@/state/filter'
import { useNotebook } from '@/state/notebook'
import { useServer } from '@/state/server'
import type { Column } from '@/state/useColumns'
import MetricChoice from './MetricChoice.vue'
import { useCompareSettings } from './settings'

defineProps<{ columns: Column[] }>()
const metric = defineModel<string>('metric', { required: true })

const server = useServer()
const filter = useFilter()
const notebook = useNotebook()
const settings = useCompareSettings()

// Fitting takes a while, so it is repeated when a run has ended, and not at each of its writes.
const ended = computed(
  () => [...server.runs.values()].filter((run) => run.is_loaded && !server.isLive(run)).length,
)
const request = computed(() => ({ ...filter.choice, metric: metric.value }))
const { data, error } = useRequest(
  () =>
    metric.value ? ([request.value, ended.value, notebook.archived.size] as const) : undefined,
  () => [],
  async ([wanted], signal) => ({
    asked: JSON.stringify(wanted),
    ...(await body(api.POST('/api/table/importance', { body: wanted, signal }))),
  }),
)
const result = computed(() =>
  data.value?.asked === JSON.stringify(request.value) ? data.value : undefined,
)
const width = (share: number) => `${100 * Math.min(share, 1)}%`
const signed = (value: number) => (value < 0 ? '−' : '+') + Math.abs(value).toFixed(2)

function save() {
  const names = ['importance', 'margin', 'correlation', 'is_clear'] as const
  if (!result.value) return
  const { metric, goal, parameters } = result.value
  const rows = parameters.map((row) => [row.name, metric, goal, ...names.map((name) => row[name])])
  downloadCsv([['parameter', 'metric', 'goal', ...names], ...rows], 'importance')
}
defineExpose({ save, canSave: computed(() => !!result.value) })

function inspect(name: string) {
  ;[settings.x, settings.y, settings.panel] = [name, metric.value, 'scatter']
}
</script>

<template>
  <div class="controls row">
    <MetricChoice v-model="metric" :columns :answered="result" />
    <p v-if="result" :class="{ doubt: result.verdict !== 'ok' }" role="status">
      {{
        $t(`importance.${result.verdict}`, [
          formatCount(result.runs),
          formatPercent(result.explained ?? 0),
        ])
      }}
    </p>
    <span v-if="result?.non_finite" class="chip danger">{{
      $t(result.goal ? 'importance.nonFinite' : 'importance.leftOut', [result.non_finite])
    }}</span>
  </div>
  <EmptyState v-if="!metric" :title="$t('importance.noMetric')" />
  <EmptyState
    v-else-if="error || !result"
    :title="error ?? $t('importance.fitting')"
    :busy="!error"
  />
  <div v-else class="scrolls" tabindex="0">
    <table class="listing" :aria-label="$t('panels.importance')">
      <thead>
        <tr>
          <th>{{ $t('columns.parameter') }}</th>
          <th colspan="2">{{ $t('panels.importance') }}</th>
          <th colspan="2">{{ $t('importance.correlation') }}</th>
        </tr>
      </thead>
      <tbody>
        <tr
          v-for="{ name, importance, margin, correlation, is_clear } in result.parameters"
          :key="name"
        >
          <th scope="row">
            <button class="link" :title="$t('importance.inspect')" @click="inspect(name)">
              {{ name }}
            </button>
          </th>
          <td class="value figure" :class="{ muted: !is_clear }">
            <template v-if="importance === null">–</template>
            <template v-else
              >{{ formatPercent(importance) }}
              <span class="muted">± {{ Math.round(margin! * 100) }}</span></template
            >
          </td>
          <td class="track">
            <div>
              <span
                class="bar"
                :class="{ unclear: !is_clear }"
                :style="{ width: width(importance ?? 0) }"
              />
            </div>
          </td>
          <td class="value figure">{{ correlation === null ? '–' : signed(correlation) }}</td>
          <td class="track">
            <div class="centred">
              <span
                v-if="correlation !== null"
                class="bar unclear"
                :style="{
                  width: width(Math.abs(correlation) / 2),
                  left: width(0.5 + Math.min(correlation, 0) / 2),
                }"
              />
            </div>
          </td>
        </tr>
      </tbody>
    </table>
    <p v-if="result.identifiers.length" class="footnote muted">
      {{ $t('importance.identifiers', [result.identifiers.join(', ')]) }}
    </p>
    <p class="footnote muted">{{ $t('importance.help') }}</p>
  </div>
</template>

<style scoped>
.doubt {
  color: var(--warning);
}
.value {
  width: 90px;
}
.track {
  width: 30%;
}
.track div {
  position: relative;
  height: 10px;
  margin-right: 24px;
  border-radius: 3px;
  background: var(--grid);
}
.centred::after {
  position: absolute;
  inset: -3px 50%;
  border-left: 1px solid var(--muted);
  content: '';
}
.bar {
  position: absolute;
  height: 100%;
  border-radius: 3px;
  background: var(--accent);
}
.unclear {
  background: var(--muted);
  opacity: 0.55;
}
</style>
