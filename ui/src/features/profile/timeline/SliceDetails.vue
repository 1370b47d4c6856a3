<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import type { Schemas } from '@/api/client'
import { formatNanoseconds } from '@/lib/format'
import { colorOf } from '../palette'
import RowLinks from '../RowLinks.vue'
import type { Facts } from '../useProfiles'
import type { Place } from './useTimeline'

const { slice } = defineProps<{ slice: Schemas['SliceDetails']; facts?: Facts }>()
const emit = defineEmits<{ reveal: [place: Place] }>()

const { t } = useI18n()
const figures = computed(() =>
  Object.entries({
    duration: formatNanoseconds(slice.end - slice.start, 6),
    start: formatNanoseconds(slice.start, 12),
    step: slice.step,
    track: slice.track,
    scope: slice.scope,
    shapes: slice.shapes,
    dtypes: slice.dtypes,
  }).filter(([, value]) => value !== null && value !== ''),
)
const related = computed(() =>
  (['launcher', 'owner', 'parent', 'targets'] as const)
    .filter((name) => name !== 'owner' || slice.owner?.id !== slice.parent?.id)
    .map((name) => ({ title: t(`slice.${name}`), slices: [slice[name] ?? []].flat() }))
    .filter(({ slices }) => slices.length),
)
const views = computed(() => {
  if (['kernel', 'collective'].includes(slice.kind)) return { kernels: {} }
  return ['operator', 'annotation'].includes(slice.kind) ? { operators: { by: 'shape' } } : {}
})
</script>

<template>
  <div>
    <p class="row muted">
      <span class="dot" :style="{ background: colorOf(slice.kind, slice.name) }" />
      {{ $t(`sliceKinds.${slice.kind}`) }}
    </p>
    <h3>{{ slice.kind === 'gap' ? $t(`reasonHelp.${slice.name}`) : slice.name }}</h3>
  </div>
  <p v-if="slice.is_suspect" class="error">{{ $t('slice.suspect') }}</p>
  <dl class="pairs">
    <template v-for="[name, value] in figures" :key="name">
      <dt>{{ $t(`slice.${name}`) }}</dt>
      <dd>{{ value }}</dd>
    </template>
    <template v-for="{ title, slices } in related" :key="title">
      <dt>{{ title }}</dt>
      <dd>
        <button
          v-for="one in slices"
          :key="one.id"
          class="link clipped"
          :title="one.name"
          @click="emit('reveal', one)"
        >
          {{ one.name }}
        </button>
      </dd>
    </template>
  </dl>
  <RowLinks v-if="facts" :facts :name="slice.name" :views />
  <template v-if="slice.stack">
    <h3>{{ $t('profileColumns.stack') }}</h3>
    <pre class="muted" tabindex="0">{{ slice.stack }}</pre>
  </template>
  <template v-if="slice.args.length">
    <h3>{{ $t('slice.args') }}</h3>
    <dl class="pairs arguments">
      <template v-for="{ name, value } in slice.args" :key="name">
        <dt>{{ name }}</dt>
        <dd>{{ value }}</dd>
      </template>
    </dl>
  </template>
</template>

<style scoped>
h3,
.arguments dd {
  flex: none;
  max-height: 96px;
  overflow: auto;
}
.pairs {
  grid-template-columns: 92px minmax(0, 1fr);
}
.arguments {
  grid-template-columns: 130px minmax(0, 1fr);
  font-size: 12px;
}
dd button {
  display: block;
  max-width: 100%;
}
pre {
  flex: none;
  max-height: 200px;
  overflow: auto;
  font-size: 11px;
}
</style>
