<script setup lang="ts">
import { Network } from '@lucide/vue'
import { computed, type Component } from 'vue'
import { useI18n } from 'vue-i18n'
import { RouterLink, useRouter } from 'vue-router'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import PendingState from '@/components/PendingState.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import ImportProgress from '@/components/ImportProgress.vue'
import ViewLinks from '@/components/ViewLinks.vue'
import { formatCount } from '@/lib/format'
import DifferencePanel from './DifferencePanel.vue'
import InputPanel from './InputPanel.vue'
import ClocksPanel from './job/ClocksPanel.vue'
import CommunicationPanel from './job/CommunicationPanel.vue'
import ExecutionPanel from './job/ExecutionPanel.vue'
import JobOverview from './job/JobOverview.vue'
import MergedTimeline from './job/MergedTimeline.vue'
import KernelsPanel from './KernelsPanel.vue'
import MemoryPanel from './MemoryPanel.vue'
import ModulesPanel from './ModulesPanel.vue'
import OperatorsPanel from './OperatorsPanel.vue'
import OverviewPanel from './OverviewPanel.vue'
import { JOB_VIEWS, useProfileSettings, VIEWS, type View } from './settings'
import StepRange from './StepRange.vue'
import StepsPanel from './StepsPanel.vue'
import TimelinePanel from './timeline/TimelinePanel.vue'
import { useProfileImport, useProfiles } from './useProfiles'

const PANELS = {
  overview: OverviewPanel,
  steps: StepsPanel,
  operators: OperatorsPanel,
  modules: ModulesPanel,
  kernels: KernelsPanel,
  timeline: TimelinePanel,
  memory: MemoryPanel,
  input: InputPanel,
  difference: DifferencePanel,
}
const JOB_PANELS = {
  overview: JobOverview,
  communication: CommunicationPanel,
  execution: ExecutionPanel,
  timeline: MergedTimeline,
  clocks: ClocksPanel,
}
const EXAMPLE = `model.train(1, data, callbacks=[mi.ProfileCollector("runs/a")])  # MindSpore

with mi.ProfileRecord("runs/b", network=network) as profile:  # PyTorch, or a loop of your own
    for batch in profile.batches(loader):
        ...`

const [router, { t }] = [useRouter(), useI18n()]
const [settings, profiles] = [useProfileSettings(), useProfiles()]
const ofProfile = useProfileImport('profile', () => (profiles.job ? undefined : profiles.name))
const ofJob = useProfileImport('job', () => profiles.job && profiles.name)
const opening = computed(() => (profiles.job ? ofJob : ofProfile))
const status = computed(() => opening.value.status.value)
const facts = computed(() => opening.value.facts.value)

const views = computed((): readonly View[] =>
  profiles.job
    ? JOB_VIEWS.filter((view) => ofJob.facts.value?.views.includes(view))
    : VIEWS.filter((view) => view === 'difference' || ofProfile.facts.value?.views.includes(view)),
)
const view = computed(() => (views.value.includes(settings.view) ? settings.view : views.value[0]))
const panels = computed((): Partial<Record<View, Component>> =>
  profiles.job ? JOB_PANELS : PANELS,
)

const labelOf = (job: string) =>
  t('job.label', [job, formatCount(profiles.jobs.get(job)?.profiles.length ?? 0)])
const jobLabels = computed(
  () => new Map([...profiles.jobs.keys()].map((one) => [labelOf(one), one])),
)
const ownJob = computed(() => (profiles.job ? undefined : profiles.jobOf(profiles.name)))

function choose(label: string) {
  const job = jobLabels.value.get(label)
  const name = job ? undefined : label
  void router.push(settings.to(settings.view, { name, job, steps: undefined }))
}
</script>

<template>
  <PendingState v-if="!profiles.listing" :error="profiles.error" />
  <EmptyState v-else-if="!profiles.names.length" :title="$t('profile.none')">
    <p class="sought">{{ $t('profile.sought') }}</p>
    <CodeBlock class="example" :code="EXAMPLE" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <ChoiceButton
        :model-value="
          profiles.job ? labelOf(profiles.job) : profiles.shortOf(profiles.name ?? settings.name)
        "
        :options="[...jobLabels.keys(), ...profiles.shortNames]"
        :label="$t('tabs.profile')"
        @update:model-value="choose"
      />
      <ViewLinks v-if="facts" :views :current="view" :to="settings.to" names="profileViews" />
      <RouterLink
        v-if="ownJob"
        class="button"
        :to="
          settings.to('overview', {
            job: ownJob,
            name: undefined,
            steps: undefined,
            rank: ofProfile.facts.value?.rank ?? undefined,
          })
        "
        :title="labelOf(ownJob)"
      >
        <Network />{{ $t('job.all') }}
      </RouterLink>
      <span class="grow" />
      <ImportNotes :diagnostics="status?.diagnostics" />
      <StepRange
        v-if="facts"
        v-model="settings.steps"
        :numbers="facts.steps"
        :label="$t('profile.steps')"
      />
    </div>
    <EmptyState
      v-if="!profiles.name"
      :title="$t('profile.gone', [profiles.job ?? settings.name])"
    />
    <ImportProgress v-else-if="!facts" :job="opening" />
    <component :is="panels[view]" v-else :key="`${profiles.job} ${profiles.name}`" :facts />
  </template>
</template>

<style scoped>
.toolbar {
  column-gap: 10px;
}
.toolbar :deep(.choice) {
  max-width: max(230px, 100vw - 1030px);
}
.sought {
  max-width: 640px;
}
.example {
  color: var(--text);
  text-align: left;
}
</style>
