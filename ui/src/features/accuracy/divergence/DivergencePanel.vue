<script setup lang="ts">
import { ArrowLeftRight } from '@lucide/vue'
import { useRouter } from 'vue-router'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import IconButton from '@/components/IconButton.vue'
import ImportProgress from '@/components/ImportProgress.vue'
import { useDumpList } from '@/features/debug/useDumps'
import AccuracyToolbar from '../AccuracyToolbar.vue'
import { useAccuracySettings } from '../settings'
import ComparisonBar from './ComparisonBar.vue'
import GraphsPanel from './GraphsPanel.vue'
import OverviewPanel from './OverviewPanel.vue'
import PairPanel from './PairPanel.vue'
import { useDivergenceSettings } from './settings'
import { useComparison } from './useComparison'

const PANELS = { overview: OverviewPanel, graphs: GraphsPanel, pair: PairPanel }
const EXAMPLE = `with mi.capture(network, "dumps/port", tensors=True, steps=[1, 2]):  # And "dumps/golden"
    for batch in loader:
        train(batch)`

const [router, dumps, comparison] = [useRouter(), useDumpList(), useComparison()]
const [shared, settings] = [useAccuracySettings(), useDivergenceSettings()]

function choose(changed: { target?: string; golden?: string; noise?: string }) {
  const { target, golden } = comparison
  const all = Object.entries({ target, golden, noise: settings.noise, ...changed })
  void router.push(
    shared.to('divergence', Object.fromEntries(all.map(([key, name]) => [key, name || undefined]))),
  )
}
</script>

<template>
  <AccuracyToolbar>
    <template v-if="comparison.names.length > 1">
      <span class="grow" />
      <ChoiceButton
        :model-value="comparison.target"
        :options="comparison.names"
        :label="$t('comparison.target')"
        @update:model-value="choose({ target: $event })"
      />
      <IconButton
        :icon="ArrowLeftRight"
        :label="$t('comparison.swap')"
        @click="choose({ target: comparison.golden, golden: comparison.target })"
      />
      <ChoiceButton
        :model-value="comparison.golden"
        :options="comparison.names"
        :label="$t('comparison.golden')"
        @update:model-value="choose({ golden: $event })"
      />
      <ChoiceButton
        v-if="comparison.names.length > 2"
        :model-value="settings.noise || $t('comparison.noNoise')"
        :options="[$t('comparison.noNoise'), ...comparison.names]"
        :label="$t('comparison.noise')"
        @update:model-value="choose({ noise: comparison.names.includes($event) ? $event : '' })"
      />
    </template>
  </AccuracyToolbar>
  <PendingState v-if="!dumps.listing" :error="dumps.error" />
  <EmptyState v-else-if="comparison.names.length < 2" :title="$t('comparison.few')">
    <p>{{ $t('comparison.fewHelp') }}</p>
    <CodeBlock class="example" :code="EXAMPLE" />
  </EmptyState>
  <EmptyState v-else-if="!comparison.name" :title="$t('comparison.choose')" />
  <ImportProgress
    v-else-if="!comparison.facts"
    :job="comparison.opening"
    :title="$t('comparison.comparing', [comparison.target, comparison.golden])"
  />
  <template v-else>
    <ComparisonBar />
    <component
      :is="PANELS[comparison.frame ? settings.display : 'overview']"
      :key="comparison.name"
    />
  </template>
</template>

<style scoped>
.example {
  color: var(--text);
  text-align: left;
}
</style>
