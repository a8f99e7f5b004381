import flash.Lib;
import flash.display.*;
import flash.events.*;
import flash.net.*;

// Kinds of Flash site, of which the parameter "scene" chooses one. No URL stands whole here.
class Scenes {
	static var root = Lib.current;

	static function load(name:String) {
		new Loader().load(new URLRequest(name + ".p" + "ng"));
	}

	static function box(x, y, width, height, color = 0xcc6600) {
		var sprite = new Sprite();
		sprite.graphics.beginFill(color);
		sprite.graphics.drawRect(x, y, width, height);
		root.addChild(sprite);
		return sprite;
	}

	static function button(x, y, width, height, press:Void->Void) {
		var sprite = box(x, y, width, height);
		sprite.buttonMode = true;
		sprite.addEventListener(MouseEvent.CLICK, _ -> press());
		return sprite;
	}

	// Slides a box over the stage for some frames.
	static function transition(frames:Int, then:Void->Void) {
		var curtain = box(0, 290, 10, 10);
		function step(_) {
			if (++curtain.x < frames) return;
			curtain.removeEventListener(Event.ENTER_FRAME, step);
			root.removeChild(curtain);
			then();
		}
		curtain.addEventListener(Event.ENTER_FRAME, step);
	}

	// Two sections share their thumbnails, which touch, and an arrow. Nothing reacts during a transition.
	static function sections() {
		var section = null;
		var shown = 0;
		for (i in 0...2) button(10 + i * 90, 10, 70, 20, () -> {
			section = null;
			transition(90, () -> {
				section = 'section$i';
				shown = 0;
				for (part in ["head", "body", "foot"]) load('$section-$part');
				if (root.numChildren > 2) return;
				for (n in 0...8) button(10 + n * 30, 200, 30, 30, () -> if (section != null) load('$section-large$n'));
				button(350, 100, 14, 40, () -> if (section != null && shown < 12) load('$section-slide${shown++}'));
			});
		});
	}

	// A picture covers the thumbnails until it is closed.
	static function lightbox() {
		for (n in 0...6) button(10 + n * 50, 100, 40, 40, () -> {
			load('large$n');
			var cover = box(0, 0, 400, 300, 0);
			var close:Sprite = null;
			close = button(380, 5, 12, 12, () -> {
				root.removeChild(cover);
				root.removeChild(close);
			});
		});
	}

	// Each door leads to a room with no way back.
	static function rooms() {
		for (n in 0...3) button(10 + n * 100, 100, 60 + n * 10, 60, () -> {
			root.removeChildren();
			button(10 + n * 40, 250, 30, 20, () -> load('room$n'));
		});
	}

	// One button draws nothing, one has no hand and loads late, and one is in a menu that is open only under the pointer.
	static function hidden() {
		var area = box(250, 200, 90, 14);
		root.removeChild(area);
		var invisible = new SimpleButton(null, null, null, area);
		invisible.addEventListener(MouseEvent.CLICK, _ -> load("invisible"));
		root.addChild(invisible);

		var page = 0;
		box(20, 200, 20, 20).addEventListener(MouseEvent.CLICK, _ -> transition(10, () -> if (page < 4) load('plain${page++}')));

		var menu = button(10, 10, 80, 20, () -> {});
		var item = button(10, 30, 60, 20, () -> load("item"));
		menu.addChild(item);
		item.visible = false;
		menu.addEventListener(MouseEvent.ROLL_OVER, _ -> item.visible = true);
		menu.addEventListener(MouseEvent.ROLL_OUT, _ -> item.visible = false);
	}

	// A game that never stands still, whose target is new at every hit. It reports a pointer that moves too much.
	static function game() {
		var spark = box(0, 0, 4, 4);
		root.addEventListener(Event.ENTER_FRAME, _ -> {
			spark.x = (spark.x + 7.3) % 400;
			spark.y = (spark.y + 3.1) % 300;
		});
		var moves = 0;
		root.stage.addEventListener(MouseEvent.MOUSE_MOVE, _ -> if (++moves == 3000) load("moves"));
		var hits = 0;
		function target() {
			var sprite:Sprite = null;
			sprite = button((hits * 37) % 350, (hits * 53) % 250, 20 + hits % 29, 20, () -> {
				root.removeChild(sprite);
				if (++hits == 3) load("bonus");
				target();
			});
		}
		target();
	}

	// The first item of a menu opens a maze of buttons that load nothing.
	static function maze() {
		var depth = 0;
		function deeper() {
			var sprite:Sprite = null;
			sprite = button(100 + (depth * 37) % 250, 100, 20 + depth++ % 29, 20, () -> {
				root.removeChild(sprite);
				deeper();
			});
		}
		button(10, 10, 70, 20, deeper);
		button(100, 10, 70, 20, () -> load("second"));
	}

	// A preloader of 20 s.
	static function intro() {
		transition(600, () -> box(0, 0, 400, 300, 0x0066cc));
	}

	// The stage is blank until the page calls.
	static function called() {
		flash.external.ExternalInterface.addCallback("show", () -> transition(30, () -> box(0, 0, 400, 300, 0x0066cc)));
	}

	static function main() {
		var scenes = [
			"sections" => sections, "lightbox" => lightbox, "rooms" => rooms, "hidden" => hidden,
			"maze" => maze, "game" => game, "intro" => intro, "called" => called,
		];
		scenes[root.loaderInfo.parameters.scene]();
	}
}
