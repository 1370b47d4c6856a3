<script setup lang="ts">
/** One heat map of a pipeline: a cell for each pixel or invocation, or for a few of them. */
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import { heatOf } from '@/features/tensors/heat'
import TensorHeatMap from '@/features/tensors/TensorHeatMap.vue'
import { formatCount } from '@/lib/format'
import { extent } from '@/plot/ranges'
import { useHeatCells } from './requests'
import type { PLANES } from './settings'

const props = defineProps<{
  run: string
  map: Schemas['MapSummary']
  plane: (typeof PLANES)[number]
}>()
const { data, error } = useHeatCells(() => ({
  run: props.run,
  name: props.map.name,
  plane: props.plane,
}))

const starts = (count: number, step: number) => Array.from({ length: count }, (_, at) => at * step)
const shown = computed(() => {
  if (!data.value) return undefined
  const { cells, columns } = data.value
  return {
    heat: heatOf(...(extent(cells) ?? [0, 0])),
    plane: {
      cells,
      columns: starts(columns, props.map.cell_width),
      rows: starts(cells.length / columns, props.map.cell_height),
    },
  }
})
</script>

<template>
  <DataCard
    :class="map.height > 1 ? 'plane' : 'strip'"
    :title="$t('shaders.map', [map.pipeline, formatCount(map.width), formatCount(map.height)])"
    :is-loading="!shown"
    :error
  >
    <template #notes>
      <span v-if="map.cell_width * map.cell_height > 1" class="chip">
        {{ $t('shaders.cell', [map.cell_width, map.cell_height]) }}
      </span>
      <span v-if="map.outside" class="chip warning">
        {{ $t('shaders.outside', [formatCount(map.outside)]) }}
      </span>
    </template>
    <TensorHeatMap v-if="shown" v-bind="shown" />
  </DataCard>
</template>

<style scoped>
.plane {
  height: 460px;
}
.strip {
  height: 150px;
}
</style>
