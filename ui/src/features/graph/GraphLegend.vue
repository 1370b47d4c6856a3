<script setup lang="ts">
import type { LegendEntry } from '@/plot/export'
import { overlayName } from './legend'
import { heat, valueText } from './palette'
import type { Look } from './scene'

defineProps<{ entries: LegendEntry[]; look: Look }>()
</script>

<template>
  <ul v-if="entries.length || look.scale" class="legend muted">
    <li v-for="{ label, color } in entries" :key="label" class="row">
      <span class="swatch" :style="{ '--color': color }" />{{ label }}
    </li>
    <li v-if="look.scale">
      {{ overlayName(look.scale.overlay) }}
      <div class="row figure">
        {{ valueText(look.scale, look.scale.least) }}
        <span
          class="ramp"
          :style="{
            background: `linear-gradient(to right, ${heat(look.theme, 0)}, ${heat(look.theme, 1)})`,
          }"
        />
        {{ valueText(look.scale, look.scale.most) }}
      </div>
    </li>
  </ul>
</template>

<style scoped>
.legend {
  position: absolute;
  bottom: 12px;
  left: 12px;
  padding: 6px 10px;
  border: 1px solid var(--border);
  border-radius: 8px;
  background: var(--surface);
  font-size: 11.5px;
  line-height: 1.65;
  pointer-events: none;
}
.swatch {
  width: 14px;
  height: 10px;
  border: 1px solid var(--color);
  border-radius: 3px;
  background: color-mix(in srgb, var(--color) 25%, transparent);
}
.ramp {
  width: 90px;
  height: 10px;
  border: 1px solid var(--border);
  border-radius: 3px;
}
</style>
