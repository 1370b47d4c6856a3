<script setup lang="ts">
/** One search for any view, run, tag, file or operator. */
import { Search } from '@lucide/vue'
import { computed, ref, useId, useTemplateRef, watch } from 'vue'
import { useRouter } from 'vue-router'
import ModalDialog from '@/components/ModalDialog.vue'
import { formatCount } from '@/lib/format'
import { useDestinations, type Destination } from './useDestinations'

const emit = defineEmits<{ close: [] }>()

const MOST_LISTED = { views: 6, runs: 5, tags: 5, files: 4, operators: 30 }

const [router, id, list] = [useRouter(), useId(), useTemplateRef('list')]
const [query, active] = [ref(''), ref(0)]
const found = useDestinations(query)
const groups = computed(() => {
  let first = 0
  return (Object.keys(MOST_LISTED) as (keyof typeof MOST_LISTED)[]).flatMap((name) => {
    const [all, start] = [found.value[name], first]
    const listed = all.slice(0, MOST_LISTED[name])
    first += listed.length
    return all.length ? [{ name, listed, start, more: all.length - listed.length }] : []
  })
})
const listed = computed(() => groups.value.flatMap((group) => group.listed))

watch(query, () => (active.value = 0))

function move(by: number) {
  active.value = (active.value + by + listed.value.length) % (listed.value.length || 1)
  list.value?.querySelectorAll('[role=option]')[active.value]?.scrollIntoView({ block: 'nearest' })
}

function go(destination?: Destination) {
  if (!destination) return
  void router.push(destination.to())
  emit('close')
}
</script>

<template>
  <ModalDialog palette :title="$t('palette.title')" @close="emit('close')">
    <label class="query row">
      <Search class="muted" />
      <input
        v-model="query"
        class="grow"
        role="combobox"
        autofocus
        spellcheck="false"
        aria-expanded="true"
        :aria-controls="id"
        :aria-activedescendant="listed.length ? `${id}-${active}` : undefined"
        :aria-label="$t('palette.title')"
        :placeholder="$t('palette.hint')"
        @keydown.down.prevent="move(1)"
        @keydown.up.prevent="move(-1)"
        @keydown.enter="$event.isComposing || go(listed[active])"
      />
    </label>
    <div :id ref="list" class="scrolls list" role="listbox" :aria-label="$t('palette.title')">
      <div
        v-for="group in groups"
        :key="group.name"
        role="group"
        :aria-label="$t(`paletteGroups.${group.name}`)"
      >
        <p class="heading row muted" aria-hidden="true">
          <span class="grow">{{ $t(`paletteGroups.${group.name}`) }}</span>
          {{ group.more ? $t('common.more', [formatCount(group.more)]) : '' }}
        </p>
        <div
          v-for="(one, at) in group.listed"
          :id="`${id}-${group.start + at}`"
          :key="at"
          class="option row"
          role="option"
          :aria-selected="group.start + at === active"
          @pointermove="active = group.start + at"
          @click="go(one)"
        >
          <span class="grow clipped at-start"
            ><bdi>{{ one.title }}</bdi></span
          >
          <span class="note muted clipped">{{ one.note }}</span>
        </div>
      </div>
    </div>
    <p v-if="!listed.length" class="none muted" role="status">{{ $t('common.nothingMatches') }}</p>
  </ModalDialog>
</template>

<style scoped>
.query {
  flex: none;
  height: 46px;
  padding: 0 14px;
  border-bottom: 1px solid var(--border);
  font-size: 14px;
}
input {
  border: 0;
  outline: 0;
  background: none;
}
.list {
  flex: initial;
  padding: 0 6px 6px;
}
.heading {
  padding: 10px 8px 3px;
  font-size: 11px;
}
.option {
  gap: 16px;
  height: 30px;
  padding: 0 8px;
  border-radius: 6px;
  cursor: pointer;
  scroll-margin: 30px;
}
.option[aria-selected='true'] {
  background: var(--accent-soft);
  color: var(--accent);
}
.note {
  max-width: 50%;
  font-size: 12px;
}
.none {
  padding: 14px 14px 20px;
}
</style>
