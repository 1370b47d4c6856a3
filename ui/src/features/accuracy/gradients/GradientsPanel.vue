<script setup lang="ts">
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
import SearchInput from '@/components/SearchInput.vue'
import { useServer } from '@/state/server'
import AccuracyToolbar from '../AccuracyToolbar.vue'
import { useAccuracySettings } from '../settings'
import GradientsOfRun from './GradientsOfRun.vue'
import { useGradientSettings } from './settings'
import { useGradientRequest } from './useGradientRequest'

const EXAMPLE = `from mindinsight.accuracy import GradientMonitor

with GradientMonitor(network, optimizer, "runs/a", every=10):  # MindSpore or PyTorch
    for batch in loader:
        train(batch)`

const [router, server, { t }] = [useRouter(), useServer(), useI18n()]
const [shared, settings] = [useAccuracySettings(), useGradientSettings()]

const listing = useRequest(
  () => [server.names.length, server.status?.gradient_revision],
  () => server.names,
  (_, signal) => body(api.GET('/api/gradients', { signal })),
)
const runs = computed(() => listing.data.value?.runs ?? [])
const run = computed<string | undefined>(() => settings.run || runs.value[0])
const others = computed(() => runs.value.filter((name) => name !== run.value))

const { data, error } = useGradientRequest(
  () => (run.value ? { run: run.value, against: settings.against || undefined } : undefined),
  async (query, signal) => ({
    query,
    summary: await body(api.GET('/api/gradients/summary', { params: { query }, signal })),
  }),
)
const shown = computed(() => {
  const { query, summary } = data.value ?? {}
  const isCurrent = query?.run === run.value && (query?.against ?? '') === settings.against
  if (!query || !summary || !isCurrent) return undefined
  const figure = summary.figures.find((name) => name === settings.figure) ?? summary.figures[0]
  return { summary, figure, pair: summary.refusal ? { run: query.run } : query }
})

function choose(name: string) {
  const against = settings.against !== name && settings.against
  const kept = { figure: settings.figure || undefined, against: against || undefined }
  void router.push(shared.to('gradients', { run: name, ...kept }))
}

function compare(name: string) {
  settings.against = others.value.includes(name) ? name : ''
  if (settings.against) settings.figure = 'similarity'
}

function search(text: string) {
  ;[shared.search, settings.rows] = [text, undefined]
}
</script>

<template>
  <AccuracyToolbar>
    <template v-if="run">
      <ChoiceButton
        :model-value="run"
        :options="runs"
        :label="$t('common.run')"
        @update:model-value="choose"
      />
      <ChoiceButton
        v-if="others.length || settings.against"
        :model-value="settings.against || t('gradients.none')"
        :options="[t('gradients.none'), ...others]"
        :label="$t('gradients.against')"
        @update:model-value="compare"
      />
    </template>
    <template v-if="shown">
      <select
        class="field"
        :value="shown.figure"
        :aria-label="$t('gradients.figure')"
        @change="settings.figure = ($event.target as HTMLSelectElement).value"
      >
        <option v-for="name in shown.summary.figures" :key="name" :value="name">
          {{ $t(`gradientFigures.${name}`) }}
        </option>
      </select>
      <SearchInput
        class="search"
        :model-value="shared.search"
        :label="$t('gradients.search')"
        @update:model-value="search"
      />
      <ImportNotes :diagnostics="shown.summary.diagnostics" />
    </template>
  </AccuracyToolbar>
  <EmptyState v-if="!run && listing.data.value && server.isSearched" :title="$t('gradients.empty')">
    <p class="sought">{{ $t('gradients.sought') }}</p>
    <CodeBlock class="example" :code="EXAMPLE" />
  </EmptyState>
  <PanelPage v-else :is-loading="!shown" :error="listing.error.value ?? error">
    <GradientsOfRun v-if="shown" :key="run" v-bind="shown" />
  </PanelPage>
</template>

<style scoped>
.search {
  flex: 1 1 120px;
  max-width: 220px;
}
.sought {
  max-width: 640px;
}
.example {
  color: var(--text);
  text-align: left;
}
</style>
