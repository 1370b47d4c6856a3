<script setup lang="ts">
/** A sample's picture, and over it a map. That is grey, and the filter `#heat` colours it. */
import { ImageOff } from '@lucide/vue'
import { ref } from 'vue'
import { useExplainSettings } from './settings'
import { pictureOf, type Log } from './useLog'

defineProps<{ log: Log; image: string | null; map?: string; label: string }>()

/** Up to this side, a pixel is drawn as a square. */
const COARSE = 96

const settings = useExplainSettings()
const [missing, isCoarse] = [ref<string | null>(), ref(false)]
</script>

<template>
  <span v-if="missing || !image" class="picture absent stack muted" :title="missing ?? undefined">
    <ImageOff />{{ $t('explain.missing') }}
  </span>
  <span v-else class="picture" :class="{ coarse: isCoarse }">
    <img
      :src="pictureOf(log, image)"
      :alt="label"
      loading="lazy"
      @load="isCoarse = ($event.target as HTMLImageElement).naturalWidth <= COARSE"
      @error="missing = image"
    />
    <img
      v-if="map"
      class="map"
      :src="pictureOf(log, map)"
      alt=""
      loading="lazy"
      :style="{ opacity: settings.opacity }"
      @error="missing = map"
    />
  </span>
</template>

<style scoped>
.picture {
  position: relative;
  display: flex;
  width: 100%;
  aspect-ratio: 1;
  overflow: hidden;
  border-radius: 6px;
  background: var(--hover);
}
.absent {
  align-items: center;
  justify-content: center;
  font-size: 11px;
}
img {
  position: absolute;
  width: 100%;
  height: 100%;
  object-fit: contain;
}
.coarse img {
  image-rendering: pixelated;
}
.map {
  filter: url(#heat);
}
</style>
