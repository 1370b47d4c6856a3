<script setup lang="ts">
import { Table2 } from '@lucide/vue'
import { computed, shallowRef } from 'vue'
import { RouterLink } from 'vue-router'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import CodeBlock from '@/components/CodeBlock.vue'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import { cellOf, cellText, literal } from '@/lib/cells'
import { formatValue } from '@/lib/format'
import type { Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import PlotCanvas from '@/plot/PlotCanvas.vue'
import { textParameter } from '@/state/address'
import { useAppearance } from '@/state/appearance'
import { useServer } from '@/state/server'
import { draw } from './drawing'
import TrialTable from './TrialTable.vue'

/** A tuner that was killed writes nothing more, so only time can show that it has stopped. */
const RECHECK_SECONDS = 20

const server = useServer()
const appearance = useAppearance()
const chosen = textParameter('study')
const size = shallowRef<Size>()

const { data, error } = useRequest(
  () => [server.names.length, Math.floor((server.status?.time ?? 0) / RECHECK_SECONDS)],
  () => server.names,
  (_, signal) => body(api.GET('/api/studies', { signal })),
)
const studies = computed(() =>
  (data.value?.studies ?? []).map((one) => ({
    ...one,
    id: one.trials[0].run.replace(/[^/]*$/, () => one.name),
  })),
)
const study = computed(
  () => studies.value.find(({ id }) => id === chosen.value) ?? studies.value[0],
)
const best = computed(() => study.value.trials.find(({ run }) => run === study.value.best))
const running = computed(() => study.value.trials.filter(({ state }) => state === 'running').length)
const plot = computed(() => size.value && draw(study.value, size.value, appearance.theme))
const comparison = computed(() => ({
  path: '/compare',
  query: {
    where: `trial:study == ${literal(study.value.name)}`,
    panel: 'parallel',
    metric: 'trial:value',
    [study.value.goal]: 'value',
  },
}))
</script>

<template>
  <PendingState v-if="error || !data" :error />
  <EmptyState v-else-if="!study" :title="$t('tuning.none')">
    <CodeBlock code="mindoptimizer --config study.yaml --iter 20" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <select
        class="field"
        :aria-label="$t('tuning.study')"
        :value="study.id"
        @change="chosen = ($event.target as HTMLSelectElement).value"
      >
        <option v-for="{ id } in studies" :key="id">{{ id }}</option>
      </select>
      <span class="muted">{{ $t(`tuning.${study.goal}`, [study.target, study.tuner]) }}</span>
      <span class="row figure" role="status">
        <progress :value="study.ended" :max="study.planned" />
        {{ $t('tuning.progress', [study.ended, study.planned]) }}
      </span>
      <span v-if="running" class="chip accent">{{ $t('tuning.running', [running]) }}</span>
      <span
        v-else-if="study.ended < study.planned"
        class="chip warning"
        :title="$t('tuning.stoppedHelp')"
        >{{ $t('tuning.stopped') }}</span
      >
      <span class="grow" />
      <RouterLink class="link row" :to="comparison"
        ><Table2 />{{ $t('tuning.compare') }}</RouterLink
      >
    </div>
    <div class="cards">
      <DataCard :title="$t('tuning.byTrial', [study.target])" :is-loading="false">
        <template #notes
          ><span class="muted clipped">{{ $t('tuning.legend') }}</span></template
        >
        <template #actions>
          <DownloadMenu
            :formats="['png', 'svg']"
            @choose="
              downloadDrawing(draw(study, EXPORT_SIZE, appearance.theme), $event, study.name)
            "
          />
        </template>
        <PlotCanvas v-model:size="size" :plot :label="$t('tuning.byTrial', [study.target])" />
      </DataCard>
      <DataCard :title="$t('tuning.best')" :is-loading="false">
        <EmptyState v-if="!best" :title="$t('tuning.noResult')" />
        <div v-else class="best scrolls">
          <p>
            <strong class="figure">{{ formatValue(best.value, 5) }}</strong>
            <span class="muted">#{{ best.number }}</span>
          </p>
          <dl class="pairs">
            <template v-for="name in Object.keys(best.parameters)" :key="name">
              <dt class="clipped">{{ name }}</dt>
              <dd class="figure">{{ cellText(cellOf(best.parameters, name), 6) }}</dd>
            </template>
          </dl>
        </div>
      </DataCard>
      <DataCard class="wide" :title="$t('tuning.trials')" :is-loading="false"
        ><TrialTable :study
      /></DataCard>
    </div>
  </template>
</template>

<style scoped>
a {
  text-decoration: none;
}
.cards {
  display: grid;
  flex: 1;
  grid-template: 260px minmax(0, 1fr) / minmax(0, 1fr) 320px;
  gap: 12px;
  min-height: 0;
  padding: 12px 16px;
}
.wide {
  grid-column: span 2;
}
.best {
  padding: 0 12px 12px;
}
.best p {
  margin-bottom: 10px;
}
strong {
  margin-right: 8px;
  color: var(--accent);
  font-size: 28px;
  font-weight: 600;
}
</style>
