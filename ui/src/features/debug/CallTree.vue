<script setup lang="ts">
/** A step's calls by scope. A search, or a source line, turns it into a list. */
import { ChevronDown, ChevronRight, X } from '@lucide/vue'
import { useVirtualList } from '@vueuse/core'
import { computed, nextTick, reactive, watch } from 'vue'
import type { Schemas } from '@/api/client'
import SearchInput from '@/components/SearchInput.vue'
import { matcher } from '@/lib/names'
import { useDebugSettings } from './settings'
import { lineKey, parseLine, shortLine } from './texts'
import { leafOf, rowsOf, scopesAround, treeOf, type Branch } from './tree'

const props = defineProps<{ step: Schemas['StepCalls']; chosen?: Schemas['ListedCall'] }>()

const [ROW_HEIGHT, INDENT] = [26, 12]

const settings = useDebugSettings()
const open = reactive(new Set<string>())
const tree = computed(() => treeOf(props.step.calls))
const line = computed(() => parseLine(settings.line))
const rows = computed(() => {
  if (!settings.search && !line.value) return rowsOf(tree.value, open)
  const { calls, lines } = props.step
  const matches = matcher(settings.search)
  return calls
    .filter((call) => matches(call.name) || matches(call.type))
    .filter((call) => !line.value || call.lines.some((at) => lineKey(lines[at]) === settings.line))
    .map((call) => leafOf(call))
})
const { list, containerProps, wrapperProps, scrollTo } = useVirtualList(rows, {
  itemHeight: ROW_HEIGHT,
})

watch(
  [() => props.chosen?.name, containerProps.ref],
  async ([name, box]) => {
    for (const scope of scopesAround(props.chosen?.scope ?? '')) open.add(scope)
    await nextTick()
    const at = rows.value.findIndex(({ call }) => call && call.name === name)
    const top = at * ROW_HEIGHT - (box?.scrollTop ?? 0)
    if (box && at >= 0 && (top < 0 || top + ROW_HEIGHT > box.clientHeight))
      requestAnimationFrame(() => scrollTo(Math.max(at - 8, 0)))
  },
  { immediate: true },
)
watch([() => settings.search, line], () => scrollTo(0))

function activate({ call, path }: Branch) {
  if (call) settings.select(path)
  else if (!open.delete(path)) open.add(path)
}
</script>

<template>
  <section class="card" :aria-label="$t('debug.calls')">
    <header class="stack">
      <SearchInput v-model="settings.search" :label="$t('debug.searchCalls')" />
      <button
        v-if="line"
        class="chip accent"
        :title="$t('debug.allCalls')"
        @click="settings.line = ''"
      >
        <span class="clipped">{{ $t('debug.fromLine', [shortLine(line)]) }}</span><X />
      </button>
    </header>
    <div v-bind="containerProps" class="scrolls">
      <div v-bind="wrapperProps">
        <button
          v-for="{ data: row } in list"
          :key="`${!row.call} ${row.path}`"
          class="branch row"
          :style="{ paddingLeft: `${6 + row.depth * INDENT}px` }"
          :title="row.path"
          :aria-expanded="row.call ? undefined : open.has(row.path)"
          :aria-current="(row.call && row.path === chosen?.name) || undefined"
          @click="activate(row)"
        >
          <component
            :is="open.has(row.path) ? ChevronDown : ChevronRight"
            :class="{ hidden: row.call }"
            class="muted"
          />
          <span class="clipped at-start"
            ><bdi>{{ row.label }}</bdi></span
          >
          <span class="kind grow muted clipped">{{
            row.label.includes(row.call?.type ?? '') ? '' : row.call?.type
          }}</span>
          <span
            v-if="row.nonFinite"
            class="dot"
            role="img"
            :aria-label="$t('marks.nonFinite')"
            :title="$t('marks.nonFinite')"
          />
        </button>
      </div>
      <p v-if="!rows.length" class="none muted">{{ $t('common.nothingMatches') }}</p>
    </div>
  </section>
</template>

<style scoped>
header {
  flex: none;
  gap: 6px;
  padding: 8px;
}
header .chip {
  align-self: start;
  max-width: 100%;
}
.branch {
  gap: 5px;
  width: 100%;
  height: 26px;
  padding-right: 10px;
  text-align: left;
}
.branch:hover {
  background: var(--hover);
}
.branch[aria-current] {
  background: var(--accent-soft);
  color: var(--accent);
}
.hidden {
  visibility: hidden;
}
.kind {
  font-size: 11px;
}
.dot {
  background: var(--danger);
}
.none {
  padding: 12px;
  text-align: center;
}
</style>
