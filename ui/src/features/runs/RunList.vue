<script setup lang="ts">
import { useVirtualList } from '@vueuse/core'
import { computed } from 'vue'
import SearchInput from '@/components/SearchInput.vue'
import { formatCount } from '@/lib/format'
import { matcher } from '@/lib/names'
import { choiceParameter, textParameter } from '@/state/address'
import { useFilter } from '@/state/filter'
import { useNotebook } from '@/state/notebook'
import { useSelection } from '@/state/selection'
import { useServer } from '@/state/server'
import ActiveFilter from './ActiveFilter.vue'
import RunRow from './RunRow.vue'

const ORDERS = ['name', 'newest', 'oldest', 'updated'] as const

const server = useServer()
const selection = useSelection()
const filter = useFilter()
const notebook = useNotebook()
const query = textParameter('runs')
const order = choiceParameter('sort', ORDERS)

const sorted = computed(() => {
  if (order.value === 'name') return selection.byName
  const field = order.value === 'updated' ? 'modified' : 'created'
  const sign = order.value === 'oldest' ? 1 : -1
  const runs = selection.byName.map((name) => server.runs.get(name)!)
  return runs.sort((a, b) => sign * (a[field] - b[field])).map(({ name }) => name)
})
const listed = computed(() => {
  const matches = matcher(query.value)
  const passing = filter.matches && new Set(filter.matches)
  return sorted.value.filter((name) => {
    // A ticked run is drawn whatever the filter says, so it must stay within reach.
    if (passing && !passing.has(name) && !selection.has(name)) return false
    const { label, tags } = notebook.of(name)
    return matches(name) || (label && matches(label)) || tags.some(matches)
  })
})
const { list, containerProps, wrapperProps } = useVirtualList(listed, { itemHeight: 30 })
</script>

<template>
  <aside :aria-label="$t('runs.title')">
    <div class="controls stack">
      <SearchInput
        v-model="query"
        :label="$t('runs.search')"
        @keydown.enter="selection.choose(listed)"
      />
      <div class="row">
        <button class="link" @click="selection.choose(listed)">
          {{
            query || filter.matches
              ? $t('runs.matching', [formatCount(listed.length)])
              : $t('runs.all')
          }}
        </button>
        <button class="link" @click="selection.choose([])">{{ $t('runs.none') }}</button>
        <button
          v-if="!selection.isAutomatic"
          class="link"
          :title="$t('runs.automaticHelp')"
          @click="selection.reset"
        >
          {{ $t('runs.automatic') }}
        </button>
        <span class="grow" />
        <select v-model="order" class="muted" :aria-label="$t('runs.sort')">
          <option v-for="value in ORDERS" :key="value" :value>{{ $t(`orders.${value}`) }}</option>
        </select>
      </div>
      <ActiveFilter />
    </div>
    <p v-if="!listed.length" class="nothing muted">{{ $t('runs.noMatch') }}</p>
    <div v-bind="containerProps" class="list">
      <ul v-bind="wrapperProps">
        <li v-for="{ data: name } in list" :key="name"><RunRow :run="server.runs.get(name)!" /></li>
      </ul>
    </div>
    <footer class="muted">
      <p>
        {{
          $t('runs.selected', [formatCount(selection.runs.length), formatCount(server.runs.size)])
        }}
      </p>
      <p class="clipped" :title="server.status?.base_dir">{{ server.status?.base_dir }}</p>
    </footer>
  </aside>
</template>

<style scoped>
aside {
  display: flex;
  flex: none;
  flex-direction: column;
  width: clamp(250px, 15vw, 400px);
  min-width: 200px;
  max-width: 50vw;
  overflow: hidden;
  border-right: 1px solid var(--border);
  background: var(--surface);
  resize: horizontal;
}
.controls {
  gap: 8px;
  padding: 9px 12px 6px;
}
.controls .row {
  font-size: 12px;
}
select {
  min-width: 0;
  border: 0;
  background: var(--surface);
  field-sizing: content;
}
.nothing {
  padding: 12px;
}
.list {
  flex: 1;
  padding: 0 6px;
}
footer {
  padding: 7px 12px;
  border-top: 1px solid var(--border);
  font-size: 12px;
}
</style>
