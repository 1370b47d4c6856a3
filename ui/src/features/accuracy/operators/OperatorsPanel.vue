<script setup lang="ts">
/** What `mindinsight replay` and `perturb` have stored. The server calls no operator itself. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'
import { api, body } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import PanelPage from '@/components/PanelPage.vue'
import AccuracyToolbar from '../AccuracyToolbar.vue'
import { useAccuracySettings } from '../settings'
import DeviceTable from './DeviceTable.vue'
import ReportBody from './ReportBody.vue'
import { useOperatorSettings } from './settings'
import { labelOf, useReports } from './useReports'

const [shared, settings] = [useAccuracySettings(), useOperatorSettings()]
const [router, { t }] = [useRouter(), useI18n()]
const { error, dumps, dump, own, chosen, others, golden } = useReports()

const { data, error: failure } = useRequest(
  () => chosen.value,
  () => [],
  async ({ name, report, digest }, signal) => ({
    label: labelOf({ name, report, digest }),
    ...(await body(
      api.GET('/api/operators/report', { params: { query: { name, report } }, signal }),
    )),
  }),
)
const summary = computed(() =>
  chosen.value && data.value?.label === labelOf(chosen.value) ? data.value : undefined,
)
const against = computed({
  get: () => (golden.value ? settings.against : t('operators.nothing')),
  set: (label) => (settings.against = label === t('operators.nothing') ? '' : label),
})
const commands = computed(() =>
  ['replay', 'perturb']
    .map((name) => `mindinsight ${name} ${dump.value?.argument ?? 'dumps/a'}`)
    .join('\n'),
)
const choose = (target: string, report?: string) =>
  router.push(shared.to('operators', { target, report }))
</script>

<template>
  <AccuracyToolbar>
    <ChoiceButton
      v-if="dumps && dump"
      :model-value="dump.name"
      :options="dumps.map(({ name }) => name)"
      :label="$t('debug.dump')"
      @update:model-value="choose($event)"
    />
    <ChoiceButton
      v-if="chosen"
      :model-value="chosen.report"
      :options="own.map(({ report }) => report)"
      :label="$t('operators.results')"
      @update:model-value="choose(chosen.name, $event)"
    />
    <ChoiceButton
      v-if="summary?.kind === 'replay' && others.length"
      v-model="against"
      :options="[$t('operators.nothing'), ...others.map(labelOf)]"
      :label="$t('operators.against')"
    />
    <span class="grow" />
    <ImportNotes :diagnostics="summary?.diagnostics" />
  </AccuracyToolbar>
  <EmptyState v-if="dumps && !chosen" :title="$t(dump ? 'operators.none' : 'debug.none')">
    <p class="sought">{{ $t('operators.how') }}</p>
    <CodeBlock class="example" :code="commands" />
  </EmptyState>
  <DeviceTable v-else-if="chosen && golden" :key="labelOf(golden)" :chosen :golden />
  <PanelPage v-else :is-loading="!summary" :error="error ?? failure">
    <ReportBody v-if="chosen && summary" :chosen :summary />
  </PanelPage>
</template>

<style scoped>
.sought {
  max-width: 640px;
}
.example {
  max-width: 100%;
  color: var(--text);
  text-align: left;
}
</style>
