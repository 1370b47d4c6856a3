<script setup lang="ts">
/** One transport at a time, since their speeds are of different orders. */
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import ChoiceButton from '@/components/ChoiceButton.vue'
import { FORMATS } from '@/components/tables/columns'
import { offeredChoice, textParameter } from '@/state/address'
import HeatCard from './HeatCard.vue'
import type { Grid } from './heatMap'

const { links } = defineProps<{ links: Schemas['Link'][] }>()

const { t } = useI18n()
const transports = computed(() => [...new Set(links.map((one) => one.transport))].sort())
const transport = offeredChoice(textParameter('profile.transport'), transports)

const grid = computed((): Grid => {
  const own = links.filter((one) => one.transport === transport.value)
  const [rows, columns] = (['source', 'target'] as const).map((end) =>
    [...new Set(own.map((one) => one[end]))].sort((a, b) => a - b),
  )
  const values = columns.map((): number[] => [])
  for (const { source, target, bandwidth } of own)
    values[columns.indexOf(target)][rows.indexOf(source)] = bandwidth
  return {
    columns,
    rows,
    values,
    names: [t('jobColumns.target'), t('jobColumns.source')],
    format: FORMATS.speed,
    isLowBad: true,
  }
})
</script>

<template>
  <HeatCard :title="$t('job.matrix')" :grid>
    <ChoiceButton v-model="transport" :options="transports" :label="$t('job.transport')" />
  </HeatCard>
</template>
