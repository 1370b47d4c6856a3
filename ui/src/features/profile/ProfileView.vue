<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue'
import { computed } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import DiagnosticList from '@/components/DiagnosticList.vue'
import EmptyState from '@/components/EmptyState.vue'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { useServer } from '@/state/server'
import DifferencePanel from './DifferencePanel.vue'
import ImportProgress from './ImportProgress.vue'
import InputPanel from './InputPanel.vue'
import KernelsPanel from './KernelsPanel.vue'
import MemoryPanel from './MemoryPanel.vue'
import ModulesPanel from './ModulesPanel.vue'
import OperatorsPanel from './OperatorsPanel.vue'
import OverviewPanel from './OverviewPanel.vue'
import { useProfileSettings, VIEWS } from './settings'
import StepRange from './StepRange.vue'
import StepsPanel from './StepsPanel.vue'
import TimelinePanel from './timeline/TimelinePanel.vue'
import { useImport, useProfiles } from './useProfiles'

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
const EXAMPLE = `model.train(1, data, callbacks=[mi.ProfileCollector("runs/a")])  # MindSpore

with mi.ProfileRecord("runs/b", network=network) as profile:  # PyTorch, or a loop of your own
    for batch in profile.batches(loader):
        ...`

const [router, server] = [useRouter(), useServer()]
const [settings, profiles] = [useProfileSettings(), useProfiles()]
const job = useImport(() => profiles.name)
const { status, facts } = job

const views = computed(() =>
  VIEWS.filter((view) => view === 'difference' || facts.value?.views.includes(view)),
)
const view = computed(() => (views.value.includes(settings.view) ? settings.view : views.value[0]))
const choose = (name: string) => router.push(settings.to(settings.view, { name, steps: undefined }))
</script>

<template>
  <EmptyState
    v-if="!profiles.listing"
    :title="profiles.error ?? $t('common.loading')"
    :busy="!profiles.error"
  />
  <EmptyState v-else-if="!profiles.names.length" :title="$t('profile.none')">
    <p class="sought">{{ $t('profile.sought') }}</p>
    <CodeBlock class="example" :code="EXAMPLE" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <ChoiceButton
        :model-value="profiles.shortOf(profiles.name ?? settings.name)"
        :options="profiles.shortNames"
        :label="$t('tabs.profile')"
        @update:model-value="choose"
      />
      <nav v-if="facts" class="segments" :aria-label="$t('profile.views')">
        <RouterLink
          v-for="one in views"
          :key="one"
          v-slot="{ href, navigate }"
          custom
          :to="settings.to(one)"
        >
          <a
            class="segment row"
            :href
            :aria-current="one === view ? 'page' : undefined"
            :data-state="one === view ? 'checked' : undefined"
            @click="navigate"
          >
            {{ $t(`profileViews.${one}`) }}
          </a>
        </RouterLink>
      </nav>
      <span class="grow" />
      <PopoverPanel v-if="status?.diagnostics.length" :title="$t('runs.diagnostics')">
        <template #trigger>
          <button class="chip warning">
            <TriangleAlert />{{ $t('profile.notes', status.diagnostics.length) }}
          </button>
        </template>
        <DiagnosticList :diagnostics="status.diagnostics" :folder="server.status?.base_dir" />
      </PopoverPanel>
      <StepRange v-if="facts" v-model="settings.steps" :facts :label="$t('profile.steps')" />
    </div>
    <EmptyState v-if="!profiles.name" :title="$t('profile.gone', [settings.name])" />
    <ImportProgress v-else-if="!facts" :job />
    <component :is="PANELS[view]" v-else :key="profiles.name" :facts />
  </template>
</template>

<style scoped>
.toolbar {
  column-gap: 10px;
}
.toolbar :deep(.choice) {
  max-width: max(280px, 100vw - 950px);
}
a.segment {
  text-decoration: none;
}
.sought {
  max-width: 640px;
}
.example {
  color: var(--text);
  text-align: left;
}
</style>
