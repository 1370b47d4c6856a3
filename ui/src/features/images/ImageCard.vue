<script setup lang="ts">
import { Download } from '@lucide/vue'
import { computed, onUnmounted, ref, watch } from 'vue'
import { addressOf } from '@/api/client'
import DataCard from '@/components/DataCard.vue'
import EmptyState from '@/components/EmptyState.vue'
import EntryPager from '@/components/EntryPager.vue'
import IconButton from '@/components/IconButton.vue'
import { download } from '@/lib/download'
import { formatCount } from '@/lib/format'
import { useEntries } from '@/state/useEntries'

const props = defineProps<{
  run: string
  tag: string
  step?: number
  filter: string
  /** Told which steps this card has, and told nothing once the card is gone. */
  report: (card: symbol, steps?: number[]) => void
}>()
const isFull = defineModel<boolean>('full')

const { steps, entry, back, error, isLoading } = useEntries(
  'image',
  () => props,
  () => props.step,
)
const card = Symbol()
watch(steps, (list) => props.report(card, list))
onUnmounted(() => props.report(card))

const sources = computed(() => {
  const { position, wallTime, value: count } = entry.value ?? { position: 0, wallTime: 0, value: 0 }
  const query = { run: props.run, tag: props.tag, position, version: String(wallTime) }
  return Array.from({ length: count }, (_, picture) =>
    addressOf('/api/image', { ...query, picture }),
  )
})
const natural = ref<{ width: number; height: number; isEnlarged: boolean }>()
const broken = ref<string>()

function measure({ target }: Event) {
  const {
    naturalWidth: width,
    naturalHeight: height,
    clientWidth,
    clientHeight,
  } = target as HTMLImageElement
  natural.value = { width, height, isEnlarged: width < clientWidth && height < clientHeight }
}

async function save() {
  for (const source of sources.value) {
    const picture = await (await fetch(source)).blob()
    download(picture, `${props.tag} ${props.run} ${entry.value?.step}`, picture.type.split('/')[1])
  }
}
</script>

<template>
  <DataCard v-model:full="isFull" :title="tag" :run :is-loading :error>
    <template #actions>
      <IconButton
        :icon="Download"
        :label="$t('common.download')"
        :disabled="!entry"
        @click="save"
      />
    </template>
    <EmptyState v-if="!entry" :title="$t('common.beginsAt', [formatCount(steps[0])])" />
    <template v-else>
      <EmptyState v-if="broken && sources.includes(broken)" :title="$t('images.broken')" />
      <div v-else class="pictures" :style="{ '--columns': Math.ceil(Math.sqrt(sources.length)) }">
        <img
          v-for="(src, index) in sources"
          :key="index"
          :src
          :alt="`${tag}, ${$t('common.atStep', [entry.step])}`"
          :style="{ filter, imageRendering: natural?.isEnlarged ? 'pixelated' : 'auto' }"
          @load="measure"
          @error="broken = src"
          @dblclick="isFull = !isFull"
        />
      </div>
      <footer class="row">
        <EntryPager v-model="back" class="grow" :entry />
        <span v-if="natural" class="muted figure">{{ natural.width }} × {{ natural.height }}</span>
      </footer>
    </template>
  </DataCard>
</template>

<style scoped>
.pictures {
  display: grid;
  flex: 1;
  grid-auto-rows: minmax(0, 1fr);
  grid-template-columns: repeat(var(--columns), minmax(0, 1fr));
  gap: 4px;
  min-height: 0;
  padding: 0 12px;
}
img {
  width: 100%;
  height: 100%;
  object-fit: contain;
}
footer {
  justify-content: space-between;
  padding: 3px 12px;
  font-size: 12px;
}
</style>
