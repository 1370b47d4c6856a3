<script setup lang="ts">
/** Has a training pause once one of the dashboard's scalars passes a value. */
import { Bell } from '@lucide/vue'
import { computed, ref } from 'vue'
import type { Schemas } from '@/api/client'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { formatValue } from '@/lib/format'
import { groupedByPrefix } from '@/lib/names'
import { offeredChoice } from '@/state/address'
import { useServer } from '@/state/server'
import { useTags } from '@/state/tags'

const limit = defineModel<Schemas['Limit'] | null>({ required: true })
const [server, tags] = [useServer(), useTags()]

const scalars = computed(() => groupedByPrefix(tags.of('scalar')).flatMap(([, own]) => own))
const tag = offeredChoice(ref(''), scalars)
const modified = (run: string) => server.runs.get(run)?.modified ?? 0
const runs = computed(() =>
  [...tags.runsWith('scalar', tag.value)].sort((a, b) => modified(b) - modified(a)),
)
const run = offeredChoice(ref(''), runs)
const [comparison, value, isOpen] = [ref<'gt' | 'lt'>('gt'), ref<number>(), ref(false)]

function set(wanted: Schemas['Limit'] | null) {
  ;[limit.value, isOpen.value] = [wanted, false]
}
</script>

<template>
  <PopoverPanel v-model:open="isOpen" :title="$t('training.limitTitle')">
    <template #trigger>
      <button class="button" :aria-pressed="!!limit">
        <Bell />
        <template v-if="limit"
          >{{ limit.tag }} {{ limit.comparison === 'gt' ? '>' : '<' }}
          {{ formatValue(limit.value) }}</template
        >
        <template v-else>{{ $t('training.limit') }}</template>
      </button>
    </template>
    <p v-if="!scalars.length" class="muted">{{ $t('training.noScalars') }}</p>
    <form v-else class="row" @submit.prevent="set({ run, tag, comparison, value: value! })">
      <select v-model="run" class="field" :aria-label="$t('common.run')">
        <option v-for="one in runs" :key="one">{{ one }}</option>
      </select>
      <select v-model="tag" class="field" :aria-label="$t('common.tag')">
        <option v-for="one in scalars" :key="one">{{ one }}</option>
      </select>
      <select v-model="comparison" class="field" :aria-label="$t('thresholds.side')">
        <option value="gt">{{ $t('thresholds.above') }}</option>
        <option value="lt">{{ $t('thresholds.below') }}</option>
      </select>
      <input
        v-model="value"
        class="field"
        type="number"
        step="any"
        required
        :aria-label="$t('common.value')"
      />
      <button class="button">{{ $t('training.set') }}</button>
    </form>
    <p v-if="limit">
      <button class="link" @click="set(null)">{{ $t('thresholds.remove') }}</button>
    </p>
  </PopoverPanel>
</template>

<style scoped>
select {
  max-width: 130px;
}
input {
  width: 80px;
}
</style>
