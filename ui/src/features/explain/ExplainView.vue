<script setup lang="ts">
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import type { Schemas } from '@/api/client'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import PanelPage from '@/components/PanelPage.vue'
import ViewLinks from '@/components/ViewLinks.vue'
import { formatCount, formatTime } from '@/lib/format'
import ConfusionPanel from './ConfusionPanel.vue'
import SamplesPanel from './SamplesPanel.vue'
import ScoresPanel from './ScoresPanel.vue'
import { useExplainSettings, VIEWS } from './settings'
import { useLog } from './useLog'

const EXAMPLE = `from mindinsight.explainer import GradCAM, ImageClassificationRunner

runner = ImageClassificationRunner("runs/why", (batches, names), net, softmax)
runner.register_saliency([GradCAM(net, "layer4")])
runner.run()`
const PANELS = {
  maps: SamplesPanel,
  confusion: ConfusionPanel,
  scores: ScoresPanel,
  counterfactuals: SamplesPanel,
}

const [settings, router] = [useExplainSettings(), useRouter()]
const { logs, chosen, log, error } = useLog()

const titleOf = ({ run, created }: Schemas['ListedLog']) =>
  logs.value!.filter((one) => one.run === run).length > 1 ? `${run} · ${formatTime(created)}` : run
const title = computed({
  get: () => titleOf(chosen.value!),
  set: (wanted) => {
    const { run, log } = logs.value!.find((one) => titleOf(one) === wanted)!
    void router.push(settings.to(settings.view, { run, log: wanted === run ? undefined : log }))
  },
})
</script>

<template>
  <EmptyState v-if="logs && !chosen" :title="$t('explain.none')">
    <CodeBlock class="example" :code="EXAMPLE" />
  </EmptyState>
  <template v-else>
    <div v-if="logs" class="toolbar row">
      <ViewLinks :views="VIEWS" :current="settings.view" :to="settings.to" names="explainViews" />
      <ChoiceButton v-model="title" :options="logs.map(titleOf)" :label="$t('explain.log')" />
      <span v-if="log" class="muted figure">
        {{ $t('explain.samples', [formatCount(log.sample_count)], log.sample_count) }}
      </span>
      <span v-if="log?.is_finished === false" class="chip accent">
        {{ $t('explain.unfinished') }}
      </span>
      <span class="grow" />
      <ImportNotes :diagnostics="log?.diagnostics" />
    </div>
    <component :is="PANELS[settings.view]" v-if="log && !error" :key="settings.view + title" :log />
    <PanelPage v-else is-loading :error />
  </template>
</template>

<style scoped>
.example {
  color: var(--text);
  text-align: left;
}
</style>
