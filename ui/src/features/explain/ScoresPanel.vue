<script setup lang="ts">
/** How each method scores: overall by the weights that the user sets, and for each class. */
import { computed, toRef } from 'vue'
import { useI18n } from 'vue-i18n'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import FindingList from '@/components/FindingList.vue'
import PanelPage from '@/components/PanelPage.vue'
import { formatCount, formatValue } from '@/lib/format'
import { offeredChoice } from '@/state/address'
import { weightedMean } from './figures'
import ScoreTable from './ScoreTable.vue'
import { useExplainSettings } from './settings'
import type { Log } from './useLog'

const props = defineProps<{ log: Log }>()

const RANDOM = 'Random'
const EXAMPLE = 'runner.register_saliency(methods, [Faithfulness(10, softmax), ClassSensitivity()])'

const [settings, { t, te }] = [useExplainSettings(), useI18n()]
const findings = computed(() =>
  props.log.findings.filter(({ rule }) => rule !== 'confused-classes'),
)
const scoresOf = (method: string) => props.log.scores.filter((one) => one.method === method)
const scoreOf = (method: string, name: string) =>
  scoresOf(method).find(({ benchmark }) => benchmark === name)
const overall = (method: string) => weightedMean(scoresOf(method), settings.weights)
const methods = computed(() =>
  [...new Set(props.log.scores.map(({ method }) => method))].sort(
    (a, b) => (overall(b) ?? -1) - (overall(a) ?? -1),
  ),
)
const titleOf = (method: string) => (method === RANDOM ? t('explain.random') : method)

const totals = computed(() =>
  methods.value.map((method) => ({
    name: titleOf(method),
    cells: [
      { score: overall(method), chance: overall(RANDOM) },
      ...props.log.benchmarks.map((name) => {
        const { total, count, standard_error } = scoreOf(method, name) ?? {}
        const note = count
          ? t('explain.spread', [formatValue(standard_error, 2), formatCount(count)])
          : undefined
        return { score: total, chance: scoreOf(RANDOM, name)?.total, note }
      }),
    ],
  })),
)

const byClass = computed(() =>
  props.log.benchmarks.filter((name) =>
    methods.value.some((one) => scoreOf(one, name)?.by_label.length),
  ),
)
const benchmark = offeredChoice(toRef(settings, 'benchmark'), byClass)
const classes = computed(() => {
  const [chance, ...own] = [RANDOM, ...methods.value].map(
    (one) => scoreOf(one, benchmark.value)?.by_label,
  )
  return props.log.labels
    .map(({ name }, label) => ({
      name,
      cells: own.map((scores) => ({ score: scores?.[label], chance: chance?.[label] })),
    }))
    .filter(({ cells }) => cells.some(({ score }) => typeof score === 'number'))
})

const helpOf = (name: string) => {
  const key = `benchmarks.${/^\w*/.exec(name)![0]}`
  return te(key) ? t(key) : name
}
const weigh = (name: string, event: Event) =>
  (settings.weights = new Map(settings.weights).set(
    name,
    (event.target as HTMLInputElement).valueAsNumber,
  ))
</script>

<template>
  <EmptyState v-if="!log.scores.length" :title="$t('explain.noScores')">
    <CodeBlock :code="EXAMPLE" />
  </EmptyState>
  <PanelPage v-else>
    <FindingList v-if="findings.length" :findings />
    <ScoreTable
      :title="$t('explain.methods')"
      :corner="$t('explain.method')"
      :columns="[$t('explain.overall'), ...log.benchmarks]"
      :rows="totals"
    >
      <template #controls>
        <span v-if="methods.includes(RANDOM)" class="muted clipped">{{ $t('explain.tick') }}</span>
      </template>
      <template #heading="{ title: name, at }">
        <b v-if="!at">{{ name }}</b>
        <template v-else>
          <p v-for="part in name.split('/')" :key="part" class="clipped" :title="helpOf(name)">
            {{ part }}
          </p>
          <label class="row figure">
            <span>×{{ (settings.weights.get(name) ?? 1).toFixed(1) }}</span>
            <input
              class="grow"
              type="range"
              min="0"
              max="3"
              step="0.5"
              :value="settings.weights.get(name) ?? 1"
              :aria-label="$t('explain.weight', [name])"
              @input="weigh(name, $event)"
            />
          </label>
        </template>
      </template>
    </ScoreTable>
    <ScoreTable
      v-if="byClass.length"
      :title="$t('explain.classes')"
      :corner="$t('explain.label')"
      :columns="methods.map(titleOf)"
      :rows="classes"
    >
      <template #controls>
        <ChoiceButton v-model="benchmark" :options="byClass" :label="$t('explain.benchmark')" />
      </template>
    </ScoreTable>
  </PanelPage>
</template>

<style scoped>
b {
  color: var(--text);
  font-weight: 600;
}
input {
  margin: 0;
  accent-color: var(--accent);
}
</style>
