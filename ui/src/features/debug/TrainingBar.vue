<script setup lang="ts">
/** Where an attached training stands, and the buttons that steer it. */
import { ArrowRightToLine, Pause, Play, Square, StepForward } from '@lucide/vue'
import { computed, ref, watch } from 'vue'
import { RouterLink } from 'vue-router'
import { api, body, type Schemas } from '@/api/client'
import PopoverPanel from '@/components/PopoverPanel.vue'
import { formatCount } from '@/lib/format'
import { i18n } from '@/i18n'
import { useServer } from '@/state/server'
import { useUndo } from '@/state/undo'
import ScalarLimit from './ScalarLimit.vue'
import { useDebugSettings } from './settings'
import { isAttached } from './useDumps'

const { training } = defineProps<{ training: Schemas['Training'] }>()

const COLORS = { running: 'good', paused: 'warning', ended: '', lost: 'danger' }

const [server, settings] = [useServer(), useDebugSettings()]
const [count, error] = [ref(1), ref<string>()]
const isPaused = computed(() => training.state === 'paused')

async function sent(answer: Parameters<typeof body>[0]) {
  try {
    await body(answer)
    error.value = undefined
  } catch (failure) {
    error.value = (failure as Error).message
  }
}

function command(action: Schemas['TrainingCommand']['action']) {
  const asked = { name: training.name, action, count: count.value || 1, call: settings.call }
  ;[settings.dump, settings.step] = [training.name, undefined]
  return sent(api.POST('/api/training/command', { body: asked }))
}

const undo = useUndo()

function setLimit(limit: Schemas['Limit'] | null) {
  const { name, limit: old } = training
  const post = (wanted: typeof limit) =>
    api.POST('/api/training/limit', { body: { name, limit: wanted } })
  if (limit) return sent(post(limit))
  return undo.perform(i18n.global.t('undo.threshold'), async () => {
    await body(post(null))
    return () => body(post(old))
  })
}

watch(
  () => [training.call, training.step].join(),
  () => training.call && settings.select(training.call),
)
</script>

<template>
  <section class="toolbar row" :aria-label="$t('training.title')">
    <span class="chip figure" :class="COLORS[training.state]" role="status">
      {{ $t(`training.${training.state}`, [formatCount(training.step)]) }}
    </span>
    <span v-if="error" class="grow clipped error" role="alert">{{ error }}</span>
    <span v-else class="grow clipped" :title="training.reason">
      <RouterLink
        v-if="training.call"
        class="link"
        :to="settings.to('inspect', { call: training.call, step: undefined })"
      >
        {{ training.reason || $t('training.after', [training.call]) }}
      </RouterLink>
      <template v-else>{{ training.reason }}</template>
    </span>
    <template v-if="isAttached(training) && !server.status?.is_read_only">
      <button v-if="isPaused" class="button" @click="command('continue')">
        <Play />{{ $t('training.continue') }}
      </button>
      <button v-else class="button" @click="command('pause')">
        <Pause />{{ $t('training.pause') }}
      </button>
      <form class="row steps" @submit.prevent="command('step')">
        <button class="button" :disabled="!isPaused">
          <StepForward />{{ $t('training.step') }}
        </button>
        <input
          v-model="count"
          class="field"
          type="number"
          min="1"
          max="1000000000"
          :aria-label="$t('training.count')"
          :title="$t('training.count')"
        />
      </form>
      <button
        class="button"
        :disabled="!isPaused || !settings.call"
        :title="$t('training.runToHelp')"
        @click="command('run-to')"
      >
        <ArrowRightToLine />{{ $t('training.runTo') }}
      </button>
      <ScalarLimit :model-value="training.limit" @update:model-value="setLimit" />
      <PopoverPanel :title="$t('training.terminateTitle')">
        <template #trigger
          ><button class="button"><Square />{{ $t('training.terminate') }}</button></template
        >
        <p>
          <button class="button error" @click="command('terminate')">
            {{ $t('training.confirm') }}
          </button>
        </p>
      </PopoverPanel>
    </template>
  </section>
</template>

<style scoped>
.toolbar {
  column-gap: 8px;
  min-height: 41px;
  padding-block: 6px;
}
.steps {
  gap: 2px;
}
input {
  width: 60px;
}
</style>
