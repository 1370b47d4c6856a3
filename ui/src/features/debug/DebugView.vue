<script setup lang="ts">
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import ImportProgress from '@/components/ImportProgress.vue'
import LabelledSlider from '@/components/LabelledSlider.vue'
import ViewLinks from '@/components/ViewLinks.vue'
import { formatCount } from '@/lib/format'
import InspectPanel from './InspectPanel.vue'
import OverviewPanel from './OverviewPanel.vue'
import RangesPanel from './RangesPanel.vue'
import { useDebugSettings, VIEWS } from './settings'
import TrainingBar from './TrainingBar.vue'
import { useDumps } from './useDumps'
import WatchpointsPanel from './WatchpointsPanel.vue'

const PANELS = {
  overview: OverviewPanel,
  inspect: InspectPanel,
  watchpoints: WatchpointsPanel,
  ranges: RangesPanel,
}
const EXAMPLE = `with mi.capture(network, "dumps/a", tensors=True, keep_last=3):  # MindSpore or PyTorch
    for batch in loader:
        train(batch)`

const [router, settings, dumps] = [useRouter(), useDebugSettings(), useDumps()]
const place = computed({
  get: () => dumps.steps.indexOf(dumps.frame?.step ?? -1),
  set: (at) => (settings.step = dumps.steps[at]),
})

function choose(dump: string) {
  const anew = { step: undefined, rank: undefined, call: undefined }
  void router.push(settings.to(settings.view, { dump, ...anew }))
}
</script>

<template>
  <PendingState v-if="!dumps.listing" :error="dumps.error" />
  <EmptyState v-else-if="!dumps.names.length" :title="$t('debug.none')">
    <p class="sought">{{ $t('debug.sought') }}</p>
    <CodeBlock class="example" :code="EXAMPLE" />
    <p class="sought">
      {{
        dumps.listing.debugger_port
          ? $t('debug.listening', [dumps.listing.debugger_port])
          : $t('debug.notListening')
      }}
    </p>
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <ChoiceButton
        :model-value="dumps.name ?? settings.dump"
        :options="dumps.names"
        :label="$t('debug.dump')"
        @update:model-value="choose"
      />
      <ViewLinks :views="VIEWS" :current="settings.view" :to="settings.to" names="debugViews" />
      <span class="grow" />
      <ImportNotes :diagnostics="dumps.opening.status.value?.diagnostics" />
      <template v-if="dumps.frame && settings.view === 'inspect'">
        <ChoiceButton
          v-if="dumps.ranks.length > 1"
          :model-value="String(dumps.frame.rank)"
          :options="dumps.ranks.map(({ rank }) => String(rank))"
          :label="$t('debug.rank')"
          @update:model-value="settings.rank = Number($event)"
        />
        <LabelledSlider
          v-model="place"
          class="steps"
          :label="$t('common.step')"
          :min="0"
          :max="dumps.steps.length - 1"
          :step="1"
          :shown="formatCount(dumps.frame.step)"
        />
      </template>
    </div>
    <TrainingBar v-if="dumps.training" :training="dumps.training" />
    <EmptyState v-if="!dumps.name" :title="$t('debug.gone', [settings.dump])" />
    <ImportProgress v-else-if="!dumps.opening.facts.value" :job="dumps.opening" />
    <EmptyState v-else-if="!dumps.frame" :title="$t('debug.noStep')" busy />
    <component :is="PANELS[settings.view]" v-else :key="dumps.name" />
  </template>
</template>

<style scoped>
.toolbar {
  column-gap: 10px;
}
.toolbar .steps {
  flex: 0 1 300px;
}
.sought {
  max-width: 640px;
}
.example {
  color: var(--text);
  text-align: left;
}
</style>
