<script setup lang="ts" generic="Item">
/** Cards under headings that fold. Only the rows in view exist, however many there are. */
import { ChevronDown, ChevronRight } from '@lucide/vue'
import { useElementSize, useScroll } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import { formatCount } from '@/lib/format'
import { toggled } from '@/lib/names'
import { countUpTo } from '@/lib/search'
import { listParameter } from '@/state/address'

export interface Group<Item> {
  id: string
  title: string
  items: Item[]
}

const props = defineProps<{
  groups: Group<Item>[]
  keyOf: (item: Item) => string
  cardWidth: number
  cardHeight: number
}>()

const GAP = 12
const HEADING = 34
const OVERSCAN = 150

const folded = listParameter('fold')
const viewport = useTemplateRef('viewport')
const { width, height } = useElementSize(viewport)
const { y: scrolled } = useScroll(viewport)

const columns = computed(() =>
  Math.max(Math.floor((width.value + GAP) / (props.cardWidth + GAP)), 1),
)
const rowHeight = computed(() => props.cardHeight + GAP)

const layout = computed(() => {
  const tops = [0]
  for (const { id, items } of props.groups) {
    const rows = folded.value.includes(id) ? 0 : Math.ceil(items.length / columns.value)
    tops.push(tops.at(-1)! + HEADING + rows * rowHeight.value)
  }
  return tops
})

const visible = computed(() => {
  const [from, to] = [scrolled.value - OVERSCAN, scrolled.value + height.value + OVERSCAN]
  const first = Math.max(countUpTo(layout.value, from) - 1, 0)
  const groups = width.value ? props.groups.slice(first, countUpTo(layout.value, to)) : []
  return groups.map((group, index) => {
    const top = layout.value[first + index]
    const isOpen = !folded.value.includes(group.id)
    const row = (at: number) => Math.max(Math.floor((at - top - HEADING) / rowHeight.value), 0)
    const cards = isOpen
      ? group.items.slice(row(from) * columns.value, (row(to) + 1) * columns.value)
      : []
    // A short group uses the width, but one card alone is not stretched across a wide screen.
    const across = Math.min(
      columns.value,
      Math.max(group.items.length, Math.ceil(columns.value / 2)),
    )
    const style = {
      marginTop: `${row(from) * rowHeight.value}px`,
      gridTemplateColumns: `repeat(${across}, minmax(0, 1fr))`,
      gridAutoRows: `${props.cardHeight}px`,
    }
    return { group, top, isOpen, cards, style }
  })
})
</script>

<template>
  <div ref="viewport" class="viewport">
    <div class="sheet" :style="{ height: `${layout.at(-1)}px` }">
      <div
        v-for="{ group, top, isOpen, cards, style } in visible"
        :key="group.id"
        class="group"
        :style="{ top: `${top}px` }"
      >
        <h2>
          <button class="row" :aria-expanded="isOpen" @click="folded = toggled(folded, group.id)">
            <component :is="isOpen ? ChevronDown : ChevronRight" class="muted" />
            <span class="clipped">{{ group.title }}</span>
            <span class="count muted">{{ formatCount(group.items.length) }}</span>
          </button>
        </h2>
        <div v-if="cards.length" class="cards" :style>
          <template v-for="item in cards" :key="keyOf(item)"><slot :item /></template>
        </div>
      </div>
    </div>
  </div>
</template>

<style scoped>
.viewport {
  flex: 1;
  min-height: 0;
  padding: 0 16px 4px;
  overflow: hidden scroll;
  overflow-anchor: none;
}
.sheet {
  position: relative;
}
.group {
  position: absolute;
  inset-inline: 0;
}
h2 button {
  gap: 6px;
  max-width: 100%;
  height: 34px;
}
.count {
  font-weight: 400;
}
.cards {
  display: grid;
  gap: 12px;
}
</style>
