<script setup lang="ts">
/** A call's inputs and outputs, each with the calls that it comes from or goes into. */
import { ArrowLeft, ArrowRight } from '@lucide/vue'
import type { Schemas } from '@/api/client'
import { formatValue } from '@/lib/format'
import { keyOf, oddities } from './texts'

type Tensor = Schemas['TensorFacts']

const props = defineProps<{ tensors: Tensor[]; users?: Schemas['CallUser'][]; chosen?: string }>()
const emit = defineEmits<{
  choose: [tensor: string]
  follow: [call: string, tensor: string | undefined]
}>()

function neighbours({ side, slot, source, source_slot }: Tensor) {
  if (side === 'input') return source ? [{ name: source, tensor: `output:${source_slot}` }] : []
  const names = props.users?.filter((user) => user.slot === slot).map(({ name }) => name)
  return [...new Set(names)].map((name) => ({ name, tensor: undefined }))
}
</script>

<template>
  <div class="scrolls" tabindex="0">
    <table class="listing">
      <thead>
        <tr>
          <th>{{ $t('debug.tensor') }}</th>
          <th>{{ $t('debug.type') }}</th>
          <th class="number">{{ $t('figures.min') }}</th>
          <th class="number">{{ $t('figures.max') }}</th>
          <th>{{ $t('debug.flow') }}</th>
        </tr>
      </thead>
      <tbody>
        <tr
          v-for="tensor in tensors"
          :key="keyOf(tensor)"
          :class="{ chosen: keyOf(tensor) === chosen }"
          @click="emit('choose', keyOf(tensor))"
        >
          <td>
            <div class="row">
              <button :aria-pressed="keyOf(tensor) === chosen">
                {{ $t(`tensorSides.${tensor.side}`, [tensor.slot]) }}
              </button>
              <span
                v-if="oddities(tensor).length"
                class="chip danger"
                :title="oddities(tensor).join(', ')"
                >{{ tensor.nan ? 'NaN' : '∞' }}</span
              >
            </div>
          </td>
          <td class="muted" :title="tensor.note">
            {{ tensor.dtype }} [{{ tensor.shape.join(', ') }}]
          </td>
          <td class="number">{{ formatValue(tensor.min, 3) }}</td>
          <td class="number">{{ formatValue(tensor.max, 3) }}</td>
          <td class="flow">
            <button
              v-for="{ name, tensor: wanted } in neighbours(tensor)"
              :key="name"
              class="link row"
              :title="name"
              @click.stop="emit('follow', name, wanted)"
            >
              <component :is="tensor.side === 'input' ? ArrowLeft : ArrowRight" />
              <span class="clipped at-start"
                ><bdi>{{ name }}</bdi></span
              >
            </button>
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.scrolls {
  flex: 0 1 auto;
}
.listing :is(th, td) {
  height: 27px;
  padding: 0 6px;
}
.listing :is(th, td):first-child {
  padding-left: 12px;
}
tbody tr {
  cursor: pointer;
}
tbody tr:hover {
  background: var(--hover);
}
tbody tr.chosen {
  background: var(--accent-soft);
}
.flow {
  width: 100%;
  min-width: 90px;
  max-width: 0;
}
.row {
  gap: 4px;
  max-width: 100%;
}
.flow svg.lucide {
  width: 12px;
}
</style>
