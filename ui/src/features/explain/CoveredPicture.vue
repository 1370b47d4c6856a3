<script setup lang="ts">
/** A picture as the network saw it: covered but for some boxes, or covered in them. */
import { computed, useId } from 'vue'
import type { Schemas } from '@/api/client'

const props = defineProps<{
  source: HTMLImageElement
  counterfactual: Schemas['Counterfactual']
  boxes: number[][]
  label: string
}>()

const id = useId()
const size = computed(() => ({
  width: props.source.naturalWidth,
  height: props.source.naturalHeight,
}))
const radius = computed(() => /^gaussian:(\d{1,4})$/.exec(props.counterfactual.cover)?.[1])
const colour = computed(() => /^#[\da-f]{6}$/.exec(props.counterfactual.cover)?.[0] ?? 'grey')
const rectangles = computed(() =>
  props.boxes.map(([x, y, width, height]) => ({ x, y, width, height })),
)
const isKept = computed(() => props.counterfactual.goal === 'keep')
</script>

<template>
  <svg :viewBox="`0 0 ${size.width} ${size.height}`" role="img" :aria-label="label">
    <filter :id="`${id}-blur`" color-interpolation-filters="sRGB" x="0" y="0" width="1" height="1">
      <feGaussianBlur :stdDeviation="radius ?? 0" />
      <feComponentTransfer><feFuncA type="linear" slope="0" intercept="1" /></feComponentTransfer>
    </filter>
    <mask :id="`${id}-cover`">
      <rect v-if="isKept" v-bind="size" fill="white" />
      <rect
        v-for="(box, at) in rectangles"
        :key="at"
        v-bind="box"
        :fill="isKept ? 'black' : 'white'"
      />
    </mask>
    <image :href="source.src" v-bind="size" :class="{ coarse: size.width <= 96 }" />
    <g :mask="`url(#${id}-cover)`">
      <image v-if="radius" :href="source.src" v-bind="size" :filter="`url(#${id}-blur)`" />
      <rect v-else v-bind="size" :fill="colour" />
    </g>
    <rect
      v-for="(box, at) in rectangles"
      :key="at"
      v-bind="box"
      class="box"
      :class="{ kept: isKept }"
    />
  </svg>
</template>

<style scoped>
svg {
  display: block;
  width: 100%;
  aspect-ratio: 1;
  border-radius: 6px;
  background: var(--hover);
}
.coarse {
  image-rendering: pixelated;
}
.box {
  fill: none;
  stroke: #ff9d5c;
  stroke-width: 1.5;
  vector-effect: non-scaling-stroke;
}
.kept {
  stroke: #6fd3ff;
}
</style>
