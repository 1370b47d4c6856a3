<script setup lang="ts">
/** The names of the tracks scroll. The canvas beside them stays, and paints what is in sight. */
import { ChevronDown, ChevronRight } from '@lucide/vue'
import { useDevicePixelRatio, useElementSize, useEventListener } from '@vueuse/core'
import { computed, ref, useTemplateRef, watch, watchPostEffect } from 'vue'
import { api, body } from '@/api/client'
import { formatCount, formatNanoseconds, formatValue } from '@/lib/format'
import { toggled } from '@/lib/names'
import PlotTooltip from '@/plot/PlotTooltip.vue'
import { useAppearance } from '@/state/appearance'
import { useProfileSettings } from '../settings'
import { useProfileRequest } from '../useProfiles'
import { between, SIZES, type Lines } from './lines'
import { paintTimeline } from './painter'
import { contentsOf, type Picture } from './picture'
import { useGestures } from './useGestures'
import type { Timeline } from './useTimeline'
import { asked } from './window'

const { timeline, lines } = defineProps<{ timeline: Timeline; lines: Lines }>()

/** Rows are fetched for this much above and below what is in sight. */
const MARGIN = 160

const [appearance, settings] = [useAppearance(), useProfileSettings()]
const [scroller, canvas] = [useTemplateRef('scroller'), useTemplateRef('canvas')]
const size = useElementSize(scroller)
const { pixelRatio } = useDevicePixelRatio()
const scroll = ref(0)
const width = computed(() => Math.floor(size.width.value - SIZES.labels))

const nearby = computed(() => {
  const top = Math.floor(scroll.value / MARGIN - 0.5) * MARGIN
  return [top, top + size.height.value + 2 * MARGIN] as const
})
const { data, error } = useProfileRequest(
  () => {
    if (width.value < 1) return undefined
    const [top, bottom] = nearby.value
    return {
      ...timeline.source.value,
      ...asked(timeline.window.value, width.value),
      rows: [...lines.tops].filter(([, y]) => y >= top && y < bottom).map(([row]) => row),
      counters: between(lines, top, bottom).flatMap((line) =>
        line.sort === 'counter' ? line.counter : [],
      ),
      arrows: settings.hasArrows,
    }
  },
  (request, signal) => body(api.POST('/api/profile/viewport', { body: request, signal })),
)
const contents = computed(() => contentsOf(data.value))
const picture = computed((): Picture | undefined =>
  width.value > 0
    ? {
        width: width.value,
        height: Math.floor(size.height.value),
        scroll: scroll.value,
        window: timeline.window.value,
        lines,
        contents: contents.value,
        steps: timeline.allSteps.value,
        theme: appearance.theme,
        search: settings.search,
        range: settings.range,
        chosen: timeline.chosen.value,
        path: timeline.segments.value,
      }
    : undefined,
)

watchPostEffect(() => {
  if (!canvas.value || !picture.value) return
  canvas.value.width = Math.round(picture.value.width * pixelRatio.value)
  canvas.value.height = Math.round(picture.value.height * pixelRatio.value)
  const pen = canvas.value.getContext('2d')!
  pen.scale(pixelRatio.value, pixelRatio.value)
  paintTimeline(pen, picture.value)
})

const scrollTo = (top: number) => scroller.value?.scrollTo({ top })
const { pointer, hit, ...on } = useGestures(timeline, () => picture.value, scrollTo)
useEventListener(document, 'keydown', on.key)

watch(
  [timeline.sought, () => size.height.value > 0],
  ([sought]) => {
    const top = sought && lines.tops.get(sought.row)
    const room = size.height.value - SIZES.ruler - SIZES.row
    if (top !== undefined && room > 0 && (top < scroll.value || top > scroll.value + room))
      scrollTo(top - room / 2)
  },
  { flush: 'post' },
)
const ends = computed(() => timeline.window.value.map((time) => formatNanoseconds(time, 12)))
</script>

<template>
  <div class="timeline">
    <div ref="scroller" class="scroller" tabindex="0" @scroll="scroll = scroller!.scrollTop">
      <div class="sticky">
        <div
          class="corner muted figure"
          :style="{ width: `${SIZES.labels}px`, height: `${SIZES.ruler}px` }"
        >
          {{
            $t('timeline.shown', [
              formatNanoseconds(timeline.window.value[1] - timeline.window.value[0]),
            ])
          }}
        </div>
        <canvas
          v-if="picture"
          ref="canvas"
          role="img"
          :aria-label="$t('timeline.label', ends)"
          :aria-busy="!data"
          :class="{ pointing: hit && 'id' in hit }"
          :style="{
            left: `${SIZES.labels}px`,
            width: `${picture.width}px`,
            height: `${picture.height}px`,
          }"
          @pointerdown="on.press"
          @pointermove="on.move"
          @pointerup="on.release"
          @pointercancel="on.cancel"
          @pointerleave="on.cancel"
          @dblclick="on.fit"
          @wheel.prevent="on.wheel"
        />
      </div>
      <div
        class="names"
        :style="{ width: `${SIZES.labels}px`, height: `${lines.height + SIZES.ruler}px` }"
      >
        <div
          v-for="line in between(lines, ...nearby)"
          :key="`${line.sort} ${line.key}`"
          class="line"
          :class="line.sort"
          :style="{ top: `${line.top + SIZES.ruler}px`, height: `${line.height}px` }"
          :title="line.name"
        >
          <button
            v-if="line.sort === 'group'"
            class="row"
            :aria-expanded="line.isOpen"
            @click="settings.toggled = toggled(settings.toggled, line.key)"
          >
            <component :is="line.isOpen ? ChevronDown : ChevronRight" />
            <span class="clipped">{{ line.name }}</span>
          </button>
          <div v-else class="name">
            <p class="clipped">{{ line.name }}</p>
            <p v-if="line.sort === 'counter'" class="muted">≤ {{ formatValue(line.most, 3) }}</p>
            <button
              v-else-if="line.isDeep"
              class="link"
              @click="settings.toggled = toggled(settings.toggled, line.key)"
            >
              {{
                line.hiddenRows
                  ? $t('timeline.moreRows', [line.hiddenRows])
                  : $t('timeline.fewerRows')
              }}
            </button>
          </div>
        </div>
      </div>
    </div>
    <span v-if="error" class="notice chip danger" role="alert">{{ error }}</span>
    <span v-else-if="settings.hasArrows && data && !data.arrows" class="notice chip warning">
      {{ $t('timeline.tooManyArrows') }}
    </span>
    <PlotTooltip v-if="hit && pointer" :at="pointer">
      <div v-if="'id' in hit" class="hit">
        <p>{{ hit.label.kind === 'gap' ? $t(`reasonHelp.${hit.label.name}`) : hit.label.name }}</p>
        <p class="muted">
          {{ $t(`sliceKinds.${hit.label.kind}`) }} · {{ formatNanoseconds(hit.duration) }}
          <template v-if="hit.count > 1"
            >· {{ $t('timeline.merged', [formatCount(hit.count)]) }}</template
          >
        </p>
      </div>
      <div v-else class="hit">
        {{ hit.name }}
        <b>{{
          [...new Set([hit.least, hit.most])].map((value) => formatValue(value)).join(' – ')
        }}</b>
      </div>
    </PlotTooltip>
  </div>
</template>

<style scoped>
.timeline {
  position: relative;
  flex: 1;
  min-width: 0;
  background: var(--surface);
}
.scroller {
  position: absolute;
  inset: 0;
  overflow: hidden scroll;
  outline: 0;
  font-size: 11.5px;
}
.sticky {
  position: sticky;
  z-index: 1;
  top: 0;
  height: 0;
}
.corner {
  padding: 11px 12px;
  border: solid var(--border);
  border-width: 0 1px 1px 0;
  background: var(--surface);
}
canvas {
  position: absolute;
  top: 0;
  cursor: grab;
  touch-action: none;
  user-select: none;
}
canvas.pointing {
  cursor: pointer;
}
.names {
  position: relative;
  min-height: 100%;
  border-right: 1px solid var(--border);
}
.line {
  position: absolute;
  width: 100%;
  border-bottom: 1px solid var(--grid);
}
.group {
  background: var(--grid);
}
.group button {
  gap: 3px;
  width: 100%;
  height: 100%;
  padding: 0 6px;
  font-weight: 600;
}
.name {
  position: sticky;
  top: 40px;
  padding: 2px 6px 0 24px;
}
.notice {
  position: absolute;
  z-index: 2;
  right: 20px;
  bottom: 10px;
}
.hit {
  max-width: 420px;
  overflow-wrap: anywhere;
}
</style>
