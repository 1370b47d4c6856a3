<script setup lang="ts">
/** Compares with another profile, or with other steps of the same one. */
import { computed } from 'vue'
import ChoiceButton from '@/components/ChoiceButton.vue'
import EmptyState from '@/components/EmptyState.vue'
import ImportProgress from '@/components/ImportProgress.vue'
import ChangeTables from './ChangeTables.vue'
import { useProfileSettings } from './settings'
import StepRange from './StepRange.vue'
import { useProfileImport, useProfiles, type Facts } from './useProfiles'

defineProps<{ facts: Facts }>()

const [settings, profiles] = [useProfileSettings(), useProfiles()]
const baseline = computed({
  get: () => profiles.shortOf(profiles.find(settings.baseline) ?? ''),
  set: (name) => ([settings.baseline, settings.baselineSteps] = [name, undefined]),
})
const job = useProfileImport('profile', () => profiles.find(baseline.value))
</script>

<template>
  <div class="row baseline">
    <ChoiceButton
      v-model="baseline"
      :options="profiles.shortNames"
      :label="$t('difference.baseline')"
    />
    <StepRange
      v-if="job.facts.value"
      v-model="settings.baselineSteps"
      :numbers="job.facts.value.steps"
      :label="$t('difference.baselineSteps')"
    />
  </div>
  <EmptyState v-if="!baseline" :title="$t('difference.choose')" />
  <ImportProgress v-else-if="!job.facts.value" :job />
  <ChangeTables v-else :baseline="profiles.find(baseline)!" />
</template>

<style scoped>
.baseline {
  gap: 14px;
  padding: 12px 16px 0;
}
</style>
