<script setup lang="ts">
/** What differs between two runs, or between logs, configurations or checkpoints in them. */
import { ArrowLeftRight } from '@lucide/vue'
import { computed } from 'vue'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import CodeBlock from '@/components/CodeBlock.vue'
import DiagnosticList from '@/components/DiagnosticList.vue'
import DirectionSwitch from '@/components/DirectionSwitch.vue'
import EmptyState from '@/components/EmptyState.vue'
import FindingList from '@/components/FindingList.vue'
import IconButton from '@/components/IconButton.vue'
import PanelPage from '@/components/PanelPage.vue'
import { formatCount } from '@/lib/format'
import type { Range } from '@/plot/ranges'
import { useServer } from '@/state/server'
import AccuracyToolbar from '../AccuracyToolbar.vue'
import ChangeTable from './ChangeTable.vue'
import CurveParting from './CurveParting.vue'
import GapList from './GapList.vue'
import GraphChanges from './GraphChanges.vue'
import SeedSpread from './SeedSpread.vue'
import { useDiffSettings } from './settings'
import SideChoice from './SideChoice.vue'
import TensorTable from './TensorTable.vue'
import TimeChanges from './TimeChanges.vue'

const POINTS_AROUND = 20
const MAX_LISTED_TAGS = 30

const [server, settings] = [useServer(), useDiffSettings()]
const { target, golden } = settings

function diffRequest() {
  const [low, high] = settings.zoom ?? []
  const tolerance = settings.percent / 100
  const goal = settings.goal || undefined
  return target.run ? { target, golden, tolerance, goal, low, high } : undefined
}
const { data, error } = useRequest(
  diffRequest,
  // A training that goes on must not have its checkpoints compared again and again.
  () => [target, golden].filter(({ file }) => !file).map(({ run }) => run),
  (request, signal) => body(api.POST('/api/diff', { body: request, signal })),
)
async function wholeCurve(tag: string) {
  const { curves } = await body(
    api.POST('/api/diff', { body: { ...diffRequest()!, complete: true } }),
  )
  return curves.find((curve) => curve.figures.tag === tag)!
}
const answer = computed(() => (error.value ? undefined : data.value))
const figures = computed(() => answer.value?.curves[0]?.figures)
const aroundParting = computed((): Range | undefined => {
  if (!figures.value) return undefined
  const { parting_step: at, first_step: first, last_step: last, count } = figures.value
  if (at === null || count <= 2 * POINTS_AROUND) return undefined
  const reach = Math.ceil(((last - first) / count) * POINTS_AROUND)
  return [Math.max(at - reach, first), Math.min(at + reach, last)]
})
const isCovered = (gate: string) => !answer.value?.gaps.some(({ gates }) => gates.includes(gate))
const sections = (differ: boolean) =>
  answer.value?.sections.filter(({ changes }) => changes.length > 0 === differ) ?? []
</script>

<template>
  <AccuracyToolbar>
    <label v-if="figures" class="row" :title="$t('diff.partingHelp')">
      <span class="muted">{{ $t('diff.tolerance') }}</span>
      <input
        v-model.lazy.number="settings.percent"
        class="field"
        type="number"
        min="0"
        step="any"
      />
    </label>
    <button v-if="settings.zoom" class="button" @click="settings.zoom = undefined">
      {{ $t('common.resetZoom') }}
    </button>
    <button v-else-if="aroundParting" class="button" @click="settings.zoom = aroundParting">
      {{ $t('diff.zoomIn') }}
    </button>
  </AccuracyToolbar>
  <EmptyState
    v-if="!target.run"
    :title="$t(server.isSearched ? 'diff.noRuns' : 'status.searching')"
    :busy="!server.isSearched"
  >
    <CodeBlock v-if="server.isSearched" code="mindinsight diff ported.log original.log" />
  </EmptyState>
  <template v-else>
    <div class="row sides">
      <SideChoice side="target" :log-tags="data?.tags" :shown="figures?.tag" />
      <IconButton :icon="ArrowLeftRight" :label="$t('diff.swap')" @click="settings.swap" />
      <SideChoice side="golden" :log-tags="data?.golden_tags" :shown="figures?.golden_tag" />
      <DirectionSwitch v-if="figures" :direction="figures" @choose="settings.goal = $event" />
    </div>
    <PanelPage :is-loading="!data" :error>
      <template v-if="answer">
        <GapList v-if="answer.gaps.length" :gaps="answer.gaps" />
        <FindingList
          v-if="answer.comparison?.findings.length"
          :findings="answer.comparison.findings"
        />
        <SeedSpread
          v-if="answer.spread"
          :spread="answer.spread"
          :is-covered="isCovered('curves')"
        />
        <CurveParting
          v-for="curve in answer.curves"
          :key="curve.figures.tag"
          :curve
          :whole-curve="() => wholeCurve(curve.figures.tag)"
          :is-covered="isCovered('curves')"
        />
        <p v-if="answer.uncompared_tags.length" class="muted">
          {{ $t('diff.uncompared', [answer.uncompared_tags.slice(0, MAX_LISTED_TAGS).join(', ')]) }}
          <template v-if="answer.uncompared_tags.length > MAX_LISTED_TAGS">
            {{ $t('common.more', [answer.uncompared_tags.length - MAX_LISTED_TAGS]) }}
          </template>
        </p>
        <TensorTable v-if="answer.tensors.length" class="fills" :pairs="answer.tensors" />
        <ChangeTable v-for="section in sections(true)" :key="section.name" :section />
        <GraphChanges v-if="answer.graph?.nodes.length" :graph="answer.graph" />
        <TimeChanges v-if="answer.time" :time="answer.time" />
        <p class="row same">
          <span v-if="answer.graph && !answer.graph.nodes.length" class="chip good">
            {{ $t('diff.allSame', [$t('tabs.graph'), formatCount(answer.graph.unchanged)]) }}
          </span>
          <span
            v-if="answer.comparison?.verdict === 'same'"
            class="chip"
            :class="{ good: isCovered('dumps') }"
            >{{ $t('diff.dumpsAgree') }}</span
          >
          <span
            v-for="{ name, same } in sections(false)"
            :key="name"
            class="chip"
            :class="{ good: isCovered(name) }"
          >
            {{ $t('diff.allSame', [$t(`diffSections.${name}`), formatCount(same)]) }}
          </span>
        </p>
        <DiagnosticList
          v-if="answer.diagnostics.length"
          :diagnostics="answer.diagnostics"
          :folder="server.status?.base_dir"
        />
      </template>
    </PanelPage>
  </template>
</template>

<style scoped>
.sides {
  flex-wrap: wrap;
  padding: 12px 16px 0;
}
.same {
  flex-wrap: wrap;
}
input {
  width: 72px;
}
</style>
