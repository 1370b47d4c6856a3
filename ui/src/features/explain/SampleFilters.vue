<script setup lang="ts">
import { ArrowDownUp, X } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import ChoiceButton from '@/components/ChoiceButton.vue'
import IconButton from '@/components/IconButton.vue'
import SegmentedControl from '@/components/SegmentedControl.vue'
import { toggled } from '@/lib/names'
import { NOTHING } from './figures'
import { ORDERS, OUTCOMES, useExplainSettings } from './settings'
import { labelName, type Log } from './useLog'

const props = defineProps<{ log: Log }>()
const [settings, { t }] = [useExplainSettings(), useI18n()]

/** Two classes may have one name, as ImageNet's two cranes do. */
const names = computed(() => {
  const seen = new Set([t('explain.any')])
  return props.log.labels.map(({ name }, at) =>
    seen.has(name) ? `${name} #${at}` : (seen.add(name), name),
  )
})
const label = computed({
  get: () => names.value[settings.label ?? -1] ?? t('explain.any'),
  set: (name) =>
    (settings.label = names.value.includes(name) ? names.value.indexOf(name) : undefined),
})
const side = (number = NOTHING) =>
  number === NOTHING ? t('explain.nothing') : labelName(props.log, number)
</script>

<template>
  <ChoiceButton
    v-model="label"
    :options="[$t('explain.any'), ...names]"
    :label="$t('explain.label')"
  />
  <div class="segments" role="group" :aria-label="$t('explain.outcome')">
    <button
      v-for="outcome in OUTCOMES"
      :key="outcome"
      class="segment"
      :title="$t(`labelOutcomes.${outcome}`)"
      :aria-label="`${outcome}: ${$t(`labelOutcomes.${outcome}`)}`"
      :disabled="outcome === 'TN' && settings.label === undefined"
      :aria-pressed="settings.outcomes.includes(outcome)"
      :data-state="settings.outcomes.includes(outcome) ? 'checked' : undefined"
      @click="settings.outcomes = toggled(settings.outcomes, outcome)"
    >
      {{ outcome }}
    </button>
  </div>
  <button
    v-if="settings.truth !== undefined"
    class="chip accent"
    @click="settings.truth = settings.predicted = undefined"
  >
    {{ $t('explain.takenFor', [side(settings.truth), side(settings.predicted)]) }}<X />
  </button>
  <div class="row order">
    <SegmentedControl
      v-model="settings.order"
      :label="$t('explain.order')"
      :choices="log.has_uncertainty ? ORDERS : ORDERS.slice(0, 2)"
      names="sampleOrders"
    />
    <IconButton
      :icon="ArrowDownUp"
      :label="$t('explain.reverse')"
      :pressed="settings.isReversed"
      @click="settings.isReversed = !settings.isReversed"
    />
  </div>
</template>

<style scoped>
.order {
  gap: 4px;
}
</style>
