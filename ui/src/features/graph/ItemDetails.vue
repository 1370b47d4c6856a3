<script setup lang="ts">
import { X } from '@lucide/vue'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import IconButton from '@/components/IconButton.vue'
import OperatorLinks from '@/features/navigation/OperatorLinks.vue'
import { formatCount } from '@/lib/format'
import { wording } from './captions'
import CostFigures from './CostFigures.vue'
import NodeButton from './NodeButton.vue'
import { useGraphSettings } from './settings'
import { outputsOf, valueOf } from './text'
import type { Choice } from './useChoices'

const props = defineProps<{
  item: Schemas['ItemDetails']
  graph: Choice
  isOpen?: boolean
  functions: string[]
}>()
const emit = defineEmits<{ toggle: []; openFunction: [name: string] }>()
const settings = useGraphSettings()

const MOST_CRUMBS = 8

const node = computed(() => props.item.node)
const called = computed(() => {
  const names = node.value ? [node.value.type, ...Object.values(node.value.attributes)] : []
  return props.functions.filter((name) => names.includes(name))
})
const lists = computed(() => ({ inputs: props.item.inputs, users: props.item.users }))

function inputNote({ tensor, value, type, is_control }: Schemas['NodeLink'], control: string) {
  if (is_control) return control
  const isScalar = tensor.endsWith('[]') && Array.isArray(value)
  return value === null ? tensor || type : valueOf(isScalar ? value[0] : value)
}

/** Neighbours are drawn already, so going to one moves the neighbourhood along. */
function go(id: number) {
  if (settings.around === undefined) settings.reveal(id)
  else settings.selected = settings.around = id
}
</script>

<template>
  <div>
    <div class="row">
      <h2 class="grow">{{ node ? node.type : wording(item)[0] }}</h2>
      <IconButton :icon="X" :label="$t('graph.deselect')" @click="settings.selected = undefined" />
    </div>
    <p class="name muted">{{ node ? node.name : wording(item)[1] || $t(`boxes.${item.form}`) }}</p>
    <p v-if="item.path.length" class="crumbs">
      <button
        v-for="box in item.path.slice(-MOST_CRUMBS)"
        :key="box.id"
        class="link"
        @click="settings.reveal(box.id)"
      >
        {{ box.form === 'scope' ? box.name : $t(`boxes.${box.form}`) }}
      </button>
    </p>
    <p v-if="item.place !== item.id" class="muted">
      {{ $t(item.place === null ? 'graph.nowhere' : 'graph.elsewhere') }}
    </p>
  </div>
  <div v-if="item.place !== null" class="row actions">
    <button v-if="!node && isOpen !== undefined" class="button" @click="emit('toggle')">
      {{ $t(isOpen ? 'graph.close' : 'graph.open') }}
    </button>
    <button
      v-for="way in ['upstream', 'downstream'] as const"
      :key="way"
      class="button"
      :aria-pressed="settings[way]"
      @click="settings[way] = !settings[way]"
    >
      {{ $t(`graph.${way}`) }}
    </button>
    <button
      v-if="node"
      class="button"
      :aria-pressed="settings.around === item.id"
      @click="settings.around === item.id ? settings.reveal(item.id) : (settings.around = item.id)"
    >
      {{ $t('graph.neighbours') }}
    </button>
    <button
      v-for="name in called"
      :key="name"
      class="button"
      :title="name"
      @click="emit('openFunction', name)"
    >
      {{ $t('graph.openFunction') }}
    </button>
  </div>
  <OperatorLinks
    v-if="node"
    :from="{ tab: 'graph', run: graph.run, name: graph.name ?? '' }"
    :operator="node"
  />
  <CostFigures :costs="item" @search="settings.query = $event">
    <template v-if="!node">
      <dt>{{ $t('graph.nodeCount') }}</dt>
      <dd class="figure">{{ formatCount(item.size) }}</dd>
    </template>
    <template v-else-if="outputsOf(node).length">
      <dt>{{ $t('graph.outputs') }}</dt>
      <dd>
        <p v-for="(output, slot) in outputsOf(node)" :key="slot">{{ output }}</p>
      </dd>
    </template>
  </CostFigures>
  <template v-for="(links, name) in lists" :key="name">
    <section v-if="links.length">
      <h3>{{ $t(`graph.${name}`) }}</h3>
      <NodeButton
        v-for="(link, place) in links"
        :key="place"
        :name="link.name"
        :note="name === 'inputs' ? inputNote(link, $t('graph.control')) : link.type"
        @click="go(link.number)"
      />
      <p v-if="name === 'users' && item.user_count > links.length" class="muted">
        {{ $t('common.more', [formatCount(item.user_count - links.length)]) }}
      </p>
    </section>
  </template>
  <section v-if="node && Object.keys(node.attributes).length">
    <h3>{{ $t('graph.attributes') }}</h3>
    <dl class="pairs">
      <template v-for="(value, name) in node.attributes" :key="name">
        <dt>{{ name }}</dt>
        <dd>{{ valueOf(value) }}</dd>
      </template>
    </dl>
  </section>
  <section v-if="node?.source.length">
    <h3>{{ $t('graph.source') }}</h3>
    <p v-for="(line, place) in node.source" :key="place" class="line">
      <span class="muted">{{ /^.*?:\d+(?=: )/.exec(line)?.[0] }}</span>
      <code>{{ line.replace(/^.*?:\d+: /, '') }}</code>
    </p>
  </section>
</template>

<style scoped>
h2 {
  font-size: 15px;
}
.name {
  max-height: 6lh;
  overflow: auto;
}
.actions {
  flex-wrap: wrap;
  gap: 6px;
}
.crumbs button {
  white-space: normal;
}
.crumbs button + button::before {
  display: inline-block;
  padding: 0 5px;
  color: var(--muted);
  content: '›';
}
.line {
  margin-top: 4px;
  font-size: 11.5px;
}
.line code {
  display: block;
}
</style>
