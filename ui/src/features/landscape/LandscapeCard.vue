<script setup lang="ts">
/** One run's landscape. A drag turns the surface. */
import { computed, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import DataCard from '@/components/DataCard.vue'
import DownloadMenu from '@/components/DownloadMenu.vue'
import { downloadCsv } from '@/lib/download'
import { formatCount, formatShare, formatValue } from '@/lib/format'
import type { Plot, Size } from '@/plot/axes'
import { downloadDrawing, EXPORT_SIZE } from '@/plot/export'
import PlotCanvas, { type Pointer } from '@/plot/PlotCanvas.vue'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import { useAppearance } from '@/state/appearance'
import { flat } from './flat'
import type { LossScale, Terrain } from './scale'
import { useLandscapeSettings } from './settings'
import { solid } from './solid'
import { reached, trail, type Projection } from './trail'

const props = defineProps<{ run: string; title: string; terrain: Terrain; scale: LossScale }>()

/** Below this share of the variance, the path's shadow says little about the path. */
const FAITHFUL = 0.8

const [settings, appearance, { t, te }] = [useLandscapeSettings(), useAppearance(), useI18n()]
const [size, pointer] = [shallowRef<Size>(), shallowRef<Pointer>()]
const isSolid = computed(() => settings.mode === 'surface')

function ground(within: Size): Plot & { project: Projection } {
  const { terrain, scale } = props
  if (isSolid.value) return solid(terrain, within, scale, settings, appearance.theme)
  const drawn = flat(terrain, within, scale, settings.mode === 'contours', appearance.theme)
  return { ...drawn, project: (x, y) => [drawn.x(x), drawn.y(y)] }
}
const withTrail = (drawn: ReturnType<typeof ground>) => ({
  ...drawn,
  shapes: [...drawn.shapes, ...trail(props.terrain, settings.played, drawn.project)],
})
const land = computed(() => size.value && ground(size.value))
const plot = computed(() => land.value && withTrail(land.value))

const now = computed(() => props.terrain.path.at(reached(props.terrain, settings.played)))
const explained = computed(() => props.terrain.explained.reduce((sum, share) => sum + share, 0))
const named = (group: string, name: string) =>
  te(`${group}.${name}`) ? t(`${group}.${name}`) : name

/** The grid's point under the pointer. */
const pointed = computed(() => {
  if (isSolid.value || !pointer.value || !plot.value) return undefined
  const [i, j] = (['x', 'y'] as const).map((axis) => {
    const distances = props.terrain[axis].map((at) =>
      Math.abs(plot.value![axis](at) - pointer.value![axis]),
    )
    return distances.indexOf(Math.min(...distances))
  })
  return { x: props.terrain.x[i], y: props.terrain.y[j], loss: props.terrain.losses[j][i] }
})

function drag({ buttons, movementX, movementY }: PointerEvent) {
  if (!isSolid.value || buttons !== 1) return
  settings.turn = ((settings.turn + movementX / 2 + 540) % 360) - 180
  settings.tilt = Math.min(Math.max(settings.tilt + movementY / 2, 0), 90)
}

function save(format: 'png' | 'svg' | 'csv') {
  const [{ x, y, losses }, title] = [props.terrain, `${props.run} ${props.title}`]
  if (format !== 'csv') return downloadDrawing(withTrail(ground(EXPORT_SIZE)), format, title)
  const lines = losses.flatMap((row, j) => row.map((loss, i) => [x[i], y[j], loss]))
  downloadCsv([['x', 'y', 'loss'], ...lines], title)
}
</script>

<template>
  <DataCard :title :run :is-loading="false">
    <template #notes>
      <span class="chip">{{ named('directions', terrain.decomposition) }}</span>
      <span
        v-if="terrain.explained.length"
        class="chip"
        :class="{ warning: explained < FAITHFUL }"
        :title="$t('landscape.axes', terrain.explained.map(formatShare))"
      >
        {{ $t('landscape.explained', [formatShare(explained)]) }}
      </span>
    </template>
    <template #actions><DownloadMenu :formats="['png', 'svg', 'csv']" @choose="save" /></template>
    <PlotCanvas
      v-model:size="size"
      v-model:pointer="pointer"
      :class="{ turns: isSolid }"
      :plot
      :label="
        $t('landscape.range', [formatValue(terrain.least_loss), formatValue(terrain.greatest_loss)])
      "
      @pointermove="drag"
    >
      <circle v-if="pointed && plot" :cx="plot.x(pointed.x)" :cy="plot.y(pointed.y)" r="4" />
    </PlotCanvas>
    <PlotTooltip v-if="pointed && pointer" :at="pointer">
      <b class="figure">{{ formatValue(pointed.loss, 5) }}</b>
      <span class="muted figure">
        · {{ formatValue(pointed.x, 3) }}, {{ formatValue(pointed.y, 3) }}</span
      >
    </PlotTooltip>
    <footer class="row figure">
      <template v-if="now">
        <b>{{ named('landscapeUnits', terrain.unit) }} {{ formatCount(now.number) }}</b>
        <span
          ><span class="muted">{{ $t('landscape.onPlane') }}</span>
          {{ formatValue(now.loss) }}</span
        >
        <span v-if="now.true_loss !== null" :title="$t('landscape.trueHelp')">
          <span class="muted">{{ $t('landscape.true') }}</span> {{ formatValue(now.true_loss) }}
        </span>
      </template>
      <span v-else
        ><span class="muted">{{ $t('landscape.centre') }}</span>
        {{ formatValue(terrain.final_loss) }}</span
      >
      <span class="grow" />
      <span class="muted">{{ terrain.x.length }} × {{ terrain.y.length }}</span>
    </footer>
  </DataCard>
</template>

<style scoped>
.card .turns {
  cursor: grab;
}
circle {
  fill: none;
  stroke: white;
  stroke-width: 1.5;
}
footer {
  gap: 16px;
  padding: 2px 12px 8px;
}
b {
  font-weight: 600;
}
</style>
