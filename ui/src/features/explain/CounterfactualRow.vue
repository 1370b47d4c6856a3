<script setup lang="ts">
/** For each predicted label of a sample, the regions from coarse to fine. */
import { useImage } from '@vueuse/core'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { formatCount, formatPercent, formatShare } from '@/lib/format'
import CoveredPicture from './CoveredPicture.vue'
import { coveredArea } from './figures'
import LabelFigure from './LabelFigure.vue'
import SamplePicture from './SamplePicture.vue'
import { pictureOf, type Log } from './useLog'

const props = defineProps<{ log: Log; sample: Schemas['Sample'] }>()

const { state: source } = useImage(
  () => ({ src: pictureOf(props.log, props.sample.image ?? '') }),
  { onError: () => {} }, // The sample's own picture says that it is missing.
)
const rows = computed(() =>
  props.sample.predictions
    .map((prediction) => ({
      prediction,
      found: props.sample.counterfactuals.filter(({ label }) => label === prediction.label),
    }))
    .filter(({ found }) => found.length),
)
const shareOf = (boxes: number[][], { naturalWidth, naturalHeight }: HTMLImageElement) =>
  formatPercent(coveredArea(boxes) / naturalWidth / naturalHeight)
</script>

<template>
  <section
    v-for="{ prediction, found } in rows"
    :key="prediction.label"
    :aria-label="`${$t('explain.sample')} ${sample.id}`"
  >
    <div>
      <h3>{{ $t('explain.sample') }} {{ formatCount(sample.id) }}</h3>
      <SamplePicture :log :image="sample.image" :label="$t('explain.sample')" />
    </div>
    <LabelFigure class="about" :log :prediction />
    <div v-for="counterfactual in found" :key="counterfactual.goal" class="layers">
      <h3 class="clipped">{{ $t(`explain.${counterfactual.goal}`) }}</h3>
      <template v-if="source">
        <figure v-for="({ boxes, probability }, at) in counterfactual.layers" :key="at">
          <CoveredPicture :source :counterfactual :boxes :label="$t('explain.layer', [at + 1])" />
          <figcaption class="row figure">
            <span class="muted">{{ $t('explain.area', [shareOf(boxes, source)]) }}</span>
            {{ probability === null ? '–' : formatShare(probability) }}
          </figcaption>
        </figure>
      </template>
    </div>
  </section>
</template>

<style scoped>
section {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 150px repeat(2, minmax(0, 3.1fr));
  gap: 16px;
  max-width: 1900px;
  padding: 8px 16px;
  border-bottom: 1px solid var(--grid);
}
h3 {
  grid-column: 1 / -1;
  margin-bottom: 4px;
  color: var(--muted);
  font-weight: 400;
}
.about {
  margin-top: 23px;
}
.layers {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  align-content: start;
  column-gap: 8px;
}
figure {
  margin: 0;
}
figcaption {
  margin-top: 2px;
  font-size: 12px;
}
</style>
